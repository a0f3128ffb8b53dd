/** What the host tells the bootstrap, so that the protocol's numbers are written once. */
interface NodeSetup {
  /** The source of the scripts that both runtimes share, by name. */
  scripts: Record<string, string>;
  kinds: Record<string, number>;
  limits: Record<"label" | "payload" | "text" | "requests" | "requestBytes", number>;
}
