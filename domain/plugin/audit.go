package plugin

import (
	"context"
	"time"
)

// AuditEntry records who did what and how it ended. It never holds a value, an argument or a result.
type AuditEntry struct {
	At       time.Time
	User     UserID
	Actor    string
	Action   string
	PluginID string
	// Target is the tool, credential key, host or token that the action concerned.
	Target   string
	Outcome  string
	Duration time.Duration
	// Wait is the part of Duration spent waiting for the user.
	Wait time.Duration
}

// StoredAuditEntry is an entry with its place in the log.
type StoredAuditEntry struct {
	AuditEntry
	ID int64
}

// AuditQuery selects entries. Any field but Limit may be empty, and then matches all.
type AuditQuery struct {
	User                             UserID
	PluginID, Action, Outcome, Actor string
	// Failed leaves out the entries whose outcome is "ok".
	Failed bool
	// Since is the earliest time that matches, and Until the first that no longer does.
	Since, Until time.Time
	// After and Before are ids, which are themselves left out.
	After, Before int64
	Limit         int
}

// OutcomeOf is "ok", or the code of err.
func OutcomeOf(err error) string {
	if err == nil {
		return "ok"
	}
	return string(CodeOf(err))
}

type actorKey struct{}

// WithActor names, for the audit log, who causes the changes made under ctx.
func WithActor(ctx context.Context, actor string) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// ActorOf returns who causes the changes made under ctx.
func ActorOf(ctx context.Context) string {
	if actor, named := ctx.Value(actorKey{}).(string); named {
		return actor
	}
	return "host"
}

// Audited describes a change that is about to be stored under ctx.
func Audited(ctx context.Context, user UserID, action, pluginID, target string) AuditEntry {
	return AuditEntry{
		At: time.Now(), User: user, Actor: ActorOf(ctx), Action: action, PluginID: pluginID, Target: target,
		Outcome: OutcomeOf(nil),
	}
}
