// The part of a ghost's `cindy` global that the examples use.

interface ToolCall {
  type: "tool-call";
  callId: string;
  tool: string;
  args?: Record<string, unknown>;
}

type ToolResult = { type: "tool-result"; callId: string } & (
  | { ok: true; result: unknown }
  | { ok: false; message: string; errorCode?: string }
);

interface HostRequest {
  url: string;
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  headers?: Record<string, string>;
  body?: string;
}

interface HostResponse {
  ok: true;
  status: number;
  headers: Record<string, string | undefined>;
  body: string;
}

declare const cindy: {
  onHostMessage(listener: (message: ToolCall | { type: "event" }) => void): () => void;
  send(message: ToolResult): Promise<{ ok: boolean }>;
  fetch(request: HostRequest): Promise<HostResponse | { ok: false; message: string }>;
};
