// The part of a PI-Desktop plugin's globals that the examples use.

interface AgentTool {
  name: string;
  description: string;
  risk?: "low" | "medium" | "high";
  schema?: object;
  execute(args: Record<string, unknown>): unknown;
}

/** In the plugin's script. */
declare const pi: {
  plugin: {
    getSettings(): Promise<Record<string, unknown>>;
    setSettings(changes: Record<string, unknown>): Promise<null>;
  };
  commands: { register(command: { id: string; title: string; keywords?: string[]; run(): unknown }): Promise<null> };
  agent: { registerTool(tool: AgentTool): Promise<null> };
  services: { register(service: { id: string; start(): unknown; stop?(): unknown }): void };
  ui: {
    openPanel(): Promise<null>;
    showToast(message: string): Promise<null>;
    notify(notice: { title: string; body?: string }): Promise<null>;
  };
};

/** In its panel and views. */
declare const pluginBridge: {
  invoke(channel: string, payload?: object): Promise<unknown>;
  on(event: "appearance:changed", handler: (appearance: Appearance) => void): () => void;
};

interface Appearance {
  base: "light" | "dark" | "system";
}
