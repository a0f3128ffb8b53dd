import { render } from "preact";
import { Refusal } from "../api/errors";
import { createCardSet } from "../cards/cardSet";
import { announcer } from "./announce";
import { connect, redeem, type Status } from "./connection";
import { Embedded } from "./Embedded";
import { followPageLanguage } from "./i18n";
import { sheet } from "./styles";

const linkAttribute = "sign-in-link";

/** What a header and a subprotocol can carry. The browser's own error for anything else would quote the token. */
const tokenSyntax = /^[\w-]+$/;

/** `<plughost-card>`: shows its children, or the waiting card in their place. docs/reference/embedding.md is its reference. */
export class PlughostCard extends HTMLElement {
  static observedAttributes = ["session", linkAttribute];

  /** Opens sign-ins and console pages, where a new tab is not the way: Electron hands them to the system's browser. */
  declare openLink?: (url: string) => void;

  #root = this.attachShadow({ mode: "open" });
  #cards = createCardSet();
  #announce = announcer((type, detail) => this.#emit(type, detail));
  #token: string | null = null;
  #status: Status = "signed-out";
  #connection?: ReturnType<typeof connect>;
  /** Set while the element is in a document. */
  #leave?: () => void;

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [sheet];
    // A token that was set before this script had loaded hides the accessor.
    const early = Object.getOwnPropertyDescriptor(this, "token");
    if (early && Reflect.deleteProperty(this, "token")) this.token = early.value;
  }

  get status(): Status {
    return this.#status;
  }

  get token(): string | null {
    return this.#token;
  }

  set token(value: string | null) {
    const token = value?.trim() || null;
    // Frameworks set a property again whenever they render.
    if (token === this.#token) return;
    this.#token = token;
    this.#restart();
  }

  /** Spends a one-time sign-in link, and keeps its token in `token`. It rejects if the link is used or has expired. */
  async signIn(link: string): Promise<void> {
    this.token = await redeem(link);
  }

  connectedCallback() {
    if (this.#leave) return;
    const stops = [followPageLanguage(), this.#cards.all.subscribe(this.#announce)];
    this.#leave = () => {
      for (const stop of stops) stop();
    };
    this.#restart();
  }

  disconnectedCallback() {
    this.#leave?.();
    this.#leave = undefined;
    this.#restart();
    render(null, this.#root);
  }

  attributeChangedCallback(name: string, before: string | null, value: string | null) {
    if (name === "session" && value !== before) this.#restart();
    if (name !== linkAttribute || value === null) return;
    this.removeAttribute(linkAttribute);
    this.signIn(value).catch((error) => {
      if (!this.#token) this.#show(error instanceof Refusal ? "refused" : "signed-out");
    });
  }

  #restart() {
    this.#connection?.close();
    this.#connection = undefined;
    this.#cards.missedEnding.value = undefined;
    this.#cards.replace([]);
    const token = this.#token;
    if (!token || !this.#leave) return this.#show("signed-out");
    if (!tokenSyntax.test(token)) return this.#show("refused");
    const session = this.getAttribute("session");
    this.#connection = connect({ token, session, cards: this.#cards, onStatus: (status) => this.#show(status) });
    this.#show("connecting");
  }

  #show(status: Status) {
    if (status === "refused") this.#cards.replace([]);
    const element = this;
    const commands = this.#connection && {
      ...this.#connection.commands,
      visit: () => false,
      get open() {
        return element.openLink;
      },
    };
    if (this.#leave) {
      render(
        <Embedded element={this} cards={this.#cards} commands={status === "live" ? commands : undefined} />,
        this.#root,
      );
    }
    if (status === this.#status) return;
    this.#status = status;
    this.#emit("plughost-status", { status });
  }

  #emit(type: string, detail: object) {
    // Later, so that a listener may change or remove the element without landing in the middle of its work.
    queueMicrotask(() => this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true })));
  }
}
