const KEY = "github_token";

/** @type {Record<string, Record<string, string>>} */
const translations = {
  en: {
    label: "Personal access token",
    save: "Save",
    clear: "Clear",
    saved: "Saved.",
    unset: "Not set.",
    failed: "That did not work.",
  },
  "zh-CN": {
    label: "个人访问令牌",
    save: "保存",
    clear: "清除",
    saved: "已保存。",
    unset: "未设置。",
    failed: "操作失败。",
  },
  ja: {
    label: "個人用アクセストークン",
    save: "保存",
    clear: "消去",
    saved: "保存済み。",
    unset: "未設定。",
    failed: "失敗しました。",
  },
  ko: {
    label: "개인용 액세스 토큰",
    save: "저장",
    clear: "지우기",
    saved: "저장됨.",
    unset: "설정 안 됨.",
    failed: "실패했습니다.",
  },
};
let text = translations.en;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const input = /** @type {HTMLInputElement} */ (element("value"));

element("form").addEventListener("submit", (event) => {
  event.preventDefault();
  showStatusAfter(ask(`/secrets/${KEY}`, { method: "PUT", body: JSON.stringify({ value: input.value }) }));
  input.value = "";
});
element("clear").addEventListener("click", () => showStatusAfter(ask(`/secrets/${KEY}`, { method: "DELETE" })));
showStatusAfter(translate());

async function translate() {
  const { context } = await (await ask("/app-context")).json();
  text = translations[context.locale] ?? text;
  document.documentElement.lang = context.locale;
  for (const id of ["label", "save", "clear"]) element(id).textContent = text[id];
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

/**
 * @param {string} path
 * @param {RequestInit} [request]
 */
async function ask(path, request) {
  const response = await fetch(path, request);
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response;
}
