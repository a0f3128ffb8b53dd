import type { sharing as english } from "../en/sharing";

export const sharing: typeof english = {
  sharing: {
    title: "与团队共享",
    note: "在此提供的凭据将代替成员自己的凭据，用于所有成员的调用。成员无法读取或更改。移除后，每位成员重新使用自己的凭据。",
    nativeCode: "此插件的原生代码会直接拿到该值。这些代码为每位成员运行，并且可以把该值交给任何成员。",
    hosts: {
      title: "为团队允许的其他主机",
      note: "对所有成员，该插件还可以访问这些主机。凭证不会发送到那里。",
      label: "主机",
    },
    state: { provided: "由团队提供", expired: "已失效", missing: "需要管理员" },
    hint: {
      provided: "你的调用会使用它。只有管理员可以更改。",
      expired: "请让管理员更新。",
      missing: "只有管理员可以为整个团队提供此项。",
    },
  },
  connected: {
    done: { title: "已连接", detail: "现在可以关闭此标签页。" },
    others: {
      title: "这是别人的登录",
      detail: "只有发起登录的人才能完成它，因此没有连接任何账户。如果你是在终端中发起的，请把本页地址粘贴到那里。",
    },
    failed: { title: "登录未完成" },
  },
  othersLink: {
    title: "这是别人的链接",
    detail: "它是为另一个人的调用生成的，只有对方才能处理。没有做任何更改。",
    home: "前往你自己的控制台",
  },
};
