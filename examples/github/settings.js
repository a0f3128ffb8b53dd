const KEY = "github_token";
const OAUTH = "/oauth/github_account";

/** @type {Record<string, Record<string, string>>} */
const translations = {
  en: {
    label: "Personal access token",
    save: "Save",
    clear: "Clear",
    saved: "Saved.",
    unset: "Not set.",
    failed: "That did not work.",
    oauth: "Or sign in with your own OAuth app",
    register: "Register an OAuth app",
    callback: "Its callback URL:",
    clientId: "Client ID",
    clientSecret: "Client secret",
    saveApp: "Save app",
    forgetApp: "Remove app",
    signIn: "Sign in",
    signOut: "Sign out",
    signedOut: "The app is saved. Not signed in.",
    signedIn: "Signed in:",
    expired: "Sign in again:",
    waiting: "Waiting for the sign-in…",
  },
  "zh-CN": {
    label: "个人访问令牌",
    save: "保存",
    clear: "清除",
    saved: "已保存。",
    unset: "未设置。",
    failed: "操作失败。",
    oauth: "或使用你自己的 OAuth 应用登录",
    register: "注册 OAuth 应用",
    callback: "回调 URL：",
    clientId: "客户端 ID",
    clientSecret: "客户端密钥",
    saveApp: "保存应用",
    forgetApp: "移除应用",
    signIn: "登录",
    signOut: "退出登录",
    signedOut: "应用已保存，尚未登录。",
    signedIn: "已登录：",
    expired: "请重新登录：",
    waiting: "正在等待登录…",
  },
  ja: {
    label: "個人用アクセストークン",
    save: "保存",
    clear: "消去",
    saved: "保存済み。",
    unset: "未設定。",
    failed: "失敗しました。",
    oauth: "または自分の OAuth アプリでサインイン",
    register: "OAuth アプリを登録",
    callback: "コールバック URL:",
    clientId: "クライアント ID",
    clientSecret: "クライアントシークレット",
    saveApp: "アプリを保存",
    forgetApp: "アプリを削除",
    signIn: "サインイン",
    signOut: "サインアウト",
    signedOut: "アプリは保存されています。未サインインです。",
    signedIn: "サインイン中:",
    expired: "再サインインが必要:",
    waiting: "サインインを待っています…",
  },
  ko: {
    label: "개인용 액세스 토큰",
    save: "저장",
    clear: "지우기",
    saved: "저장됨.",
    unset: "설정 안 됨.",
    failed: "실패했습니다.",
    oauth: "또는 직접 등록한 OAuth 앱으로 로그인",
    register: "OAuth 앱 등록",
    callback: "콜백 URL:",
    clientId: "클라이언트 ID",
    clientSecret: "클라이언트 시크릿",
    saveApp: "앱 저장",
    forgetApp: "앱 제거",
    signIn: "로그인",
    signOut: "로그아웃",
    signedOut: "앱이 저장되었습니다. 로그인하지 않았습니다.",
    signedIn: "로그인됨:",
    expired: "다시 로그인하세요:",
    waiting: "로그인을 기다리는 중…",
  },
};
let text = translations.en;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const control = (id) => /** @type {HTMLInputElement} */ (element(id));
const input = control("value");

element("form").addEventListener("submit", (event) => {
  event.preventDefault();
  showStatusAfter(ask(`/secrets/${KEY}`, { method: "PUT", body: JSON.stringify({ value: input.value }) }));
  input.value = "";
});
element("clear").addEventListener("click", () => showStatusAfter(ask(`/secrets/${KEY}`, { method: "DELETE" })));
element("oauth").addEventListener("toggle", showOAuth, { once: true });
showStatusAfter(translate());

async function translate() {
  const { context } = await (await ask("/app-context")).json();
  text = translations[context.locale] ?? text;
  document.documentElement.lang = context.locale;
  fillInText();
}

function fillInText() {
  for (const node of Array.from(document.querySelectorAll("[data-text]"))) {
    node.textContent = text[node.getAttribute("data-text") ?? ""];
  }
}

/** @param {Promise<unknown>} work */
async function showStatusAfter(work) {
  try {
    await work;
    /** @type {{key: string, saved: boolean}[]} */
    const secrets = await (await ask("/secrets")).json();
    element("status").textContent = secrets.some(({ key, saved }) => key === KEY && saved) ? text.saved : text.unset;
  } catch {
    element("status").textContent = text.failed;
  }
}

function showOAuth() {
  element("oauth").append(/** @type {HTMLTemplateElement} */ (element("oauth-form")).content);
  fillInText();
  element("client").addEventListener("submit", (event) => {
    event.preventDefault();
    const client = { clientId: control("client-id").value.trim(), clientSecret: control("client-secret").value.trim() };
    showAccountsAfter(ask(`${OAUTH}/client`, { method: "PUT", body: JSON.stringify(client) }));
    control("client-secret").value = "";
  });
  element("forget").addEventListener("click", () => showAccountsAfter(ask(`${OAUTH}/client`, { method: "DELETE" })));
  element("sign-in").addEventListener("click", () => showAccountsAfter(signIn()));
  element("sign-out").addEventListener("click", () => showAccountsAfter(signOut()));
  showAccountsAfter(Promise.resolve());
}

/** @returns {Promise<{clientConfigured: boolean, redirectUri?: string, accounts: Record<string, string>[]}>} */
async function oauthStatus() {
  return (await (await ask("/oauth")).json())[0];
}

async function signIn() {
  element("oauth-status").textContent = text.waiting;
  const outcome = await (await ask(`${OAUTH}/connect`, { method: "POST" })).json();
  if (!outcome.ok) throw new Error(outcome.error);
}

async function signOut() {
  for (const { id } of (await oauthStatus()).accounts) await ask(`${OAUTH}/accounts/${id}`, { method: "DELETE" });
}

/** @param {Promise<unknown>} work */
async function showAccountsAfter(work) {
  try {
    await work;
    const { clientConfigured, redirectUri, accounts } = await oauthStatus();
    // GitHub takes any port for a callback on 127.0.0.1.
    element("callback").textContent = redirectUri ?? "http://127.0.0.1/callback";
    control("sign-in").disabled = !clientConfigured;
    control("sign-out").disabled = accounts.length === 0;
    const lines = accounts.map(
      ({ status, label }) => `${status === "expired" ? text.expired : text.signedIn} ${label ?? "GitHub"}`,
    );
    element("oauth-status").textContent = lines.join(" · ") || (clientConfigured ? text.signedOut : text.unset);
  } catch {
    element("oauth-status").textContent = text.failed;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} [request]
 */
async function ask(path, request) {
  const response = await fetch(path, request);
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response;
}
