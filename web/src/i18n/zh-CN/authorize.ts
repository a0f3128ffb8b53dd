import type { authorize as english } from "../en/authorize";

export const authorize: typeof english = {
  authorize: {
    title: "连接客户端",
    lead: "有客户端请求使用你的插件。只有在你刚刚亲自把 plughost 添加到该客户端时才应允许。",
    signInFirst: "有客户端请求连接。登录后，此页面会显示它的请求。",
    unusable: "无法允许此请求",
    callsItself: "客户端自称",
    publishedAt: "该名称发布于",
    unbacked: "没有网站为该名称作证，任何人都可以使用它。",
    goesTo: {
      refusal: "拒绝信息将发送到",
      site: "访问权限将交给网站",
      loopback: "访问权限将交给这台电脑上的程序，地址为",
      app: "访问权限将交给打开此类链接的应用：",
    },
    otherSite: "这不是发布该名称的网站。",
    anyProgram: "无论名称是什么，plughost 都无法确认那是哪个程序。",
    asMember: "你当前以 {{who}} 的身份登录。",
    asOwner: "你当前以此主机所有者的身份登录。",
    mayUse: "客户端将以你的身份、使用你的凭据列出并调用插件。",
    mayUseOne: "客户端将以你的身份、使用你的凭据，仅调用 {{name}}。",
    mayNot: "它不能读取凭据、安装插件或回应卡片。你可以在“设置 > 令牌”中撤销。",
    allow: "允许",
    deny: "拒绝",
    goBack: "告知客户端",
    answered: "答复已发送，现在可以关闭此标签页。",
  },
};
