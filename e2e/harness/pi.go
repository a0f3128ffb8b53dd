package harness

// PI returns a PI-Desktop plugin whose main.js is script. Ghost's methods apply to it too.
func PI(id, script string, permissions ...string) Ghost {
	return Ghost{
		Manifest: M{"schemaVersion": 1, "id": id, "name": "Desk " + id, "version": "1.0.0", "main": "main.js", "permissions": append([]string{}, permissions...)},
		Files:    map[string]string{"main.js": script},
	}
}

// PIProbeScript registers the low-risk tools echo, and run, whose args.code is the body of an async
// function of pi, args and state. What run's code throws comes back as {code, message}.
const PIProbeScript = `
const state = {};
const tool = (name, execute) => pi.agent.registerTool({ name, description: "The " + name + " tool.", risk: "low", execute });
async function run(args) {
  try {
    return await new (async () => {}).constructor("pi", "args", "state", args.code)(pi, args, state);
  } catch (error) {
    return { code: error.code, message: error.message };
  }
}
module.exports.onLoad = async () => {
  await tool("echo", (args) => args);
  await tool("run", run);
};
`

// PIProbe returns a PI-Desktop plugin with PIProbeScript and those further permissions.
func PIProbe(id string, permissions ...string) Ghost {
	return PI(id, PIProbeScript, append(permissions, "agent.tool.register")...)
}

// OnNode returns the plugin made to need Node, with require within reach of run's code as state.require.
func (g Ghost) OnNode() Ghost {
	return g.WithFile("main.js", g.Files["main.js"]+"\nrequire(\"node:fs\");\nif (typeof state === \"object\") state.require = require;\n")
}
