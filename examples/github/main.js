// The host adds the token, pasted or from a sign-in, to each request for api.github.com, so this script never holds it.

/** @typedef {Record<string, unknown>} Args */
/** @typedef {Record<string, any>} Resource An object as GitHub sends it. */
/** @typedef {Record<string, string | number | undefined>} Query */
/** @typedef {{name: string, description: string, tools: string[], rules: string[]}} Category */

const START = 'For the steps of a whole task, read ghost_manual({"ghost_id": "github", "path": "workflows"})';

// These keep one result to a size that a model can read.
const DEFAULT_PAGE_SIZE = 20;
const LONGEST_BODY = 20_000;
const LONGEST_COMMENT_OR_PATCH = 4_000;
const FILE_CHUNK = 40_000;
// A file is held whole while a chunk is cut from it, and the script's memory is limited.
const LARGEST_FILE = 5 * 1024 * 1024;

class ToolError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @type {Record<string, (args: Args) => Promise<unknown>>} */
const tools = {
  async get_current_user() {
    const { data } = await get("/user");
    return { login: data.login, name: data.name, url: data.html_url };
  },

  search_repositories(args) {
    const query = { q: text(args, "query"), sort: choice(args, "sort", ["stars", "forks", "updated"]) };
    return search("repositories", { ...query, ...paging(args) }, (repo) => ({
      repo: repo.full_name,
      description: repo.description,
      language: repo.language,
      stars: repo.stargazers_count,
      archived: repo.archived || undefined,
      url: repo.html_url,
    }));
  },

  search_issues(args) {
    const words = text(args, "query");
    // Some kinds of token may not search issues and pull requests together.
    const q = /(^|\s)(is|type):(issue|pr|pull-request)(\s|$)/i.test(words) ? words : `${words} is:issue`;
    const sort = choice(args, "sort", ["created", "updated", "comments"]);
    return search("issues", { q, sort, ...paging(args) }, (issue) => ({
      repo: issue.repository_url.split("/").slice(-2).join("/"),
      ...summarizeIssue(issue),
    }));
  },

  search_code(args) {
    /** @param {Resource} file */
    const summarize = (file) => ({
      repo: file.repository.full_name,
      path: file.path,
      matches: pluck(file.text_matches, "fragment"),
      url: file.html_url,
    });
    return search("code", { q: text(args, "query"), ...paging(args) }, summarize, "text-match+json");
  },

  async list_issues(args) {
    const filter = { state: state(args), labels: textList(args, "labels")?.join(",") };
    const { data, nextPage } = await get(`${repoPath(args)}/issues`, { ...filter, ...paging(args) });
    // GitHub counts every pull request as an issue too.
    const issues = data.filter((/** @type {Resource} */ issue) => !issue.pull_request);
    return { issues: issues.map(summarizeIssue), next_page: nextPage };
  },

  async get_issue(args) {
    const path = `${repoPath(args)}/issues/${itemNumber(args)}`;
    const page = paging(args);
    const { data: issue } = await get(path);
    const comments = issue.comments > 0 ? await get(`${path}/comments`, page) : undefined;
    return {
      ...summarizeIssue(issue),
      body: clip(issue.body, LONGEST_BODY),
      comments: (comments?.data ?? []).map((/** @type {Resource} */ comment) => ({
        author: comment.user?.login,
        created_at: comment.created_at,
        body: clip(comment.body, LONGEST_COMMENT_OR_PATCH),
      })),
      next_page: comments?.nextPage,
    };
  },

  async create_issue(args) {
    const issue = { title: text(args, "title"), body: optionalText(args, "body"), labels: textList(args, "labels") };
    const created = await post(`${repoPath(args)}/issues`, issue);
    return { number: created.number, url: created.html_url };
  },

  async add_comment(args) {
    const created = await post(`${repoPath(args)}/issues/${itemNumber(args)}/comments`, { body: text(args, "body") });
    return { url: created.html_url };
  },

  async list_pull_requests(args) {
    const filter = { state: state(args), base: optionalText(args, "base") };
    const { data, nextPage } = await get(`${repoPath(args)}/pulls`, { ...filter, ...paging(args) });
    return { pull_requests: data.map(summarizePull), next_page: nextPage };
  },

  async get_pull_request(args) {
    const path = `${repoPath(args)}/pulls/${itemNumber(args)}`;
    const page = paging(args);
    const { data: pull } = await get(path);
    const files = await get(`${path}/files`, page);
    return {
      ...summarizePull(pull),
      body: clip(pull.body, LONGEST_BODY),
      head_sha: pull.head.sha,
      mergeable: pull.mergeable,
      changed_files: pull.changed_files,
      files: files.data.map((/** @type {Resource} */ file) => ({
        path: file.filename,
        status: file.status,
        additions: file.additions,
        deletions: file.deletions,
        patch: clip(file.patch, LONGEST_COMMENT_OR_PATCH),
      })),
      next_page: files.nextPage,
    };
  },

  async read_file(args) {
    const path = `${repoPath(args)}/contents${filePath(args)}`;
    const query = { ref: optionalText(args, "ref") };
    const offset = integer(args, "offset", 0) ?? 0;
    const { data } = await get(path, query);
    if (Array.isArray(data)) return { entries: data.map(({ name, type, size }) => ({ name, type, size })) };
    if (data.type !== "file")
      return { path: data.path, type: data.type, target: data.target ?? data.submodule_git_url };
    if (data.size > LARGEST_FILE) throw new ToolError("FILE_TOO_LARGE", `${data.path} is larger than 5 MiB.`);

    // Above 1 MB, GitHub sends a file's content only in its raw form.
    const content =
      data.encoding === "base64" ? decodeBase64(data.content) : (await send(path, { query, format: "raw+json" })).body;
    if (content.includes("\0")) throw new ToolError("NOT_TEXT", `${data.path} is a binary file.`);
    const chunk = cut(content.slice(offset), FILE_CHUNK);
    const end = offset + chunk.length;
    return { path: data.path, size: data.size, content: chunk, next_offset: end < content.length ? end : undefined };
  },
};

/** @type {Record<string, (args: Args) => Promise<unknown>>} */
const topLevel = {
  ...tools,

  async list_tools(args) {
    /** @type {{categories: Category[], tools: Resource[]}} */
    const catalog = await packageFile("/catalog.json");
    const names = catalog.categories.map(({ name }) => name);
    const wanted = choice(args, "category", names);
    const category = catalog.categories.find(({ name }) => name === wanted);
    if (!category) return { categories: catalog.categories.map(({ rules, ...overview }) => overview), rules: [START] };
    // The most used tools are defined in the manifest, so that an agent can call them without asking.
    const definitions = [...catalog.tools, ...(await packageFile("/ghost.json")).tools];
    return { ...category, tools: category.tools.map((name) => definitions.find((tool) => tool.name === name)) };
  },

  async call_tool(args) {
    const name = text(args, "name");
    if (!Object.hasOwn(tools, name)) {
      throw new ToolError("UNKNOWN_TOOL", `There is no such tool. The tools are ${Object.keys(tools).join(", ")}.`);
    }
    const inner = args.args ?? {};
    if (typeof inner !== "object" || Array.isArray(inner)) throw invalid("args must be an object.");
    return tools[name](/** @type {Args} */ (inner));
  },
};

/** @param {string} path */
async function packageFile(path) {
  return (await fetch(path)).json();
}

cindy.onHostMessage(async (message) => {
  if (message.type !== "tool-call") return;
  const { callId, tool, args } = message;
  try {
    await cindy.send({ type: "tool-result", callId, ok: true, result: await topLevel[tool](args ?? {}) });
  } catch (error) {
    const failure = error instanceof ToolError ? error : new ToolError("UNEXPECTED_REPLY", String(error));
    await cindy.send({ type: "tool-result", callId, ok: false, errorCode: failure.code, message: failure.message });
  }
});

// Results

/** @param {Resource} issue */
function summarizeIssue(issue) {
  return {
    number: issue.number,
    title: issue.title,
    state: issue.state,
    author: issue.user?.login,
    labels: pluck(issue.labels, "name"),
    assignees: pluck(issue.assignees, "login"),
    comment_count: issue.comments,
    updated_at: issue.updated_at,
    url: issue.html_url,
  };
}

/** @param {Resource} pull */
function summarizePull(pull) {
  return {
    number: pull.number,
    title: pull.title,
    state: pull.merged_at ? "merged" : pull.state,
    draft: pull.draft || undefined,
    author: pull.user?.login,
    head: pull.head.label,
    base: pull.base.ref,
    updated_at: pull.updated_at,
    url: pull.html_url,
  };
}

/**
 * @param {Resource[] | undefined} list
 * @param {string} field
 */
function pluck(list, field) {
  return list?.length ? list.map((item) => item[field]) : undefined;
}

/**
 * @param {string | null | undefined} content
 * @param {number} limit
 */
function clip(content, limit) {
  if (!content || content.length <= limit) return content ?? undefined;
  const kept = cut(content, limit);
  return `${kept}\n[${content.length - kept.length} more characters]`;
}

/**
 * The start of a text, never ending in half of a surrogate pair.
 * @param {string} content
 * @param {number} limit
 */
function cut(content, limit) {
  return content.slice(0, (content.codePointAt(limit - 1) ?? 0) > 0xffff ? limit - 1 : limit);
}

/** @param {string} encoded */
function decodeBase64(encoded) {
  const binary = atob(encoded);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return new TextDecoder().decode(bytes);
}

// Arguments. The host does not check them against the schema.

/** @param {string} problem */
function invalid(problem) {
  return new ToolError("INVALID_ARGUMENT", problem);
}

/**
 * @param {Args} args
 * @param {string} name
 */
function optionalText(args, name) {
  const value = args[name] ?? "";
  if (typeof value !== "string") throw invalid(`${name} must be a string.`);
  return value.trim() ? value : undefined;
}

/**
 * @param {Args} args
 * @param {string} name
 */
function text(args, name) {
  const value = optionalText(args, name);
  if (!value) throw invalid(`${name} is required.`);
  return value;
}

/**
 * @param {Args} args
 * @param {string} name
 * @returns {string[] | undefined}
 */
function textList(args, name) {
  const value = args[name] ?? [];
  if (!Array.isArray(value) || value.some((item) => typeof item !== "string")) {
    throw invalid(`${name} must be a list of strings.`);
  }
  return value.length > 0 ? value : undefined;
}

/**
 * @param {Args} args
 * @param {string} name
 * @param {string[]} allowed
 */
function choice(args, name, allowed) {
  const value = optionalText(args, name);
  if (value && !allowed.includes(value)) throw invalid(`${name} must be one of ${allowed.join(", ")}.`);
  return value;
}

/**
 * @param {Args} args
 * @param {string} name
 * @param {number} least
 */
function integer(args, name, least, most = Number.MAX_SAFE_INTEGER) {
  const value = args[name] ?? undefined;
  if (value === undefined) return undefined;
  if (typeof value !== "number" || !Number.isInteger(value)) throw invalid(`${name} must be a whole number.`);
  if (value < least) throw invalid(`${name} must be at least ${least}.`);
  if (value > most) throw invalid(`${name} must be at most ${most}.`);
  return value;
}

/** @param {Args} args */
function itemNumber(args) {
  const value = integer(args, "number", 1);
  if (!value) throw invalid("number is required.");
  return value;
}

/** @param {Args} args */
function state(args) {
  return choice(args, "state", ["open", "closed", "all"]);
}

/** @param {Args} args */
function paging(args) {
  return { per_page: integer(args, "per_page", 1, 100) ?? DEFAULT_PAGE_SIZE, page: integer(args, "page", 1) };
}

/** @param {Args} args */
function repoPath(args) {
  const repo = text(args, "repo").trim();
  if (!/^[\w-]+\/(?!\.\.?$)[\w.-]+$/.test(repo)) throw invalid("repo must be owner/name, such as golang/go.");
  return `/repos/${repo}`;
}

/** @param {Args} args */
function filePath(args) {
  const segments = (optionalText(args, "path") ?? "").split("/").filter(Boolean);
  // Encoding leaves dots alone, and a URL's ".." would lead to another endpoint.
  if (segments.some((segment) => segment === "." || segment === "..")) throw invalid("path must not contain . or ..");
  return segments.map((segment) => `/${encodeURIComponent(segment)}`).join("");
}

// Requests

/**
 * @param {string} kind
 * @param {Query} query
 * @param {(item: Resource) => object} summarize
 * @param {string} [format]
 */
async function search(kind, query, summarize, format) {
  const { data, nextPage } = await get(`/search/${kind}`, query, format);
  const incomplete = data.incomplete_results || undefined;
  return { total: data.total_count, incomplete, items: data.items.map(summarize), next_page: nextPage };
}

/**
 * @param {string} path
 * @param {Query} [query]
 * @param {string} [format]
 */
async function get(path, query, format) {
  const { body, headers } = await send(path, { query, format });
  const nextPage = headers.link?.match(/[?&]page=(\d+)[^>]*>;\s*rel="next"/)?.[1];
  return { data: JSON.parse(body), nextPage: nextPage ? Number(nextPage) : undefined };
}

/**
 * @param {string} path
 * @param {object} content
 * @returns {Promise<Resource>}
 */
async function post(path, content) {
  return JSON.parse((await send(path, { body: JSON.stringify(content) })).body);
}

/**
 * @param {string} path
 * @param {{query?: Query, body?: string, format?: string}} request
 */
async function send(path, { query = {}, body, format }) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
  );
  const response = await cindy.fetch({
    url: `https://api.github.com${path}${pairs.length > 0 ? "?" : ""}${pairs.join("&")}`,
    method: body ? "POST" : "GET",
    headers: {
      Accept: format ? `application/vnd.github.${format}` : "application/vnd.github+json",
      "User-Agent": "plughost-github",
      "X-GitHub-Api-Version": "2022-11-28",
      ...(body && { "Content-Type": "application/json" }),
    },
    body,
  });
  if (!response.ok) {
    const caution = body ? " It may have arrived all the same: check before sending it again." : "";
    throw new ToolError("NETWORK_ERROR", `The request to GitHub failed (${response.message}).${caution}`);
  }
  if (response.status >= 300) throw explain(response);
  return response;
}

/** @param {HostResponse} response */
function explain({ status, headers, body }) {
  const reason = reasonIn(body);
  const exhausted = headers["x-ratelimit-remaining"] === "0";
  if (status === 429 || (status === 403 && (exhausted || headers["retry-after"] || /rate limit/i.test(reason)))) {
    return new ToolError("RATE_LIMITED", `GitHub's rate limit is reached. Try again ${retryTime(headers, exhausted)}.`);
  }
  switch (status) {
    case 401:
      return new ToolError(
        "UNAUTHORIZED",
        "GitHub refused the token. It has expired or was revoked: replace it or sign in again.",
      );
    case 403:
      return new ToolError("FORBIDDEN", `The token is not allowed to do this. GitHub says: ${reason}`);
    case 404:
      return new ToolError("NOT_FOUND", "It does not exist, or it is private and the token has no access to it.");
    case 422:
      return new ToolError("INVALID_ARGUMENT", `GitHub refused the request: ${reason}`);
    default:
      return new ToolError("GITHUB_ERROR", `GitHub answered ${status}: ${reason}`);
  }
}

/**
 * @param {HostResponse["headers"]} headers
 * @param {boolean} exhausted
 */
function retryTime(headers, exhausted) {
  if (headers["retry-after"]) return `in ${headers["retry-after"]} seconds`;
  const reset = Number(headers["x-ratelimit-reset"]);
  return exhausted && reset ? `after ${new Date(reset * 1000).toISOString()}` : "in a minute";
}

/** @param {string} body */
function reasonIn(body) {
  try {
    /** @type {{message?: string, errors?: (Resource | string)[]}} */
    const { message, errors = [] } = JSON.parse(body);
    const details = errors.map((error) =>
      typeof error === "string" ? error : (error.message ?? `${error.field} is ${error.code}`),
    );
    return [message, ...details].filter(Boolean).join("; ");
  } catch {
    return cut(body, 200);
  }
}
