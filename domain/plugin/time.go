package plugin

// ScriptTime is the layout of JavaScript's toISOString, for a time in UTC. Scripts compare such times as text.
const ScriptTime = "2006-01-02T15:04:05.000Z"
