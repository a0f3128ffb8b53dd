export const sharing = {
  sharing: {
    title: "Shared with the team",
    note: "What you give here serves every member's calls in place of their own. They cannot read or change it. Remove it, and each gives their own again.",
    nativeCode:
      "This plugin's native code is given the value itself. That code runs for every member, and can hand the value to any of them.",
    hosts: {
      title: "Other hosts for the team",
      note: "The plugin may also reach these, for every member. It gets no credential there.",
      label: "Host",
    },
    state: { provided: "Provided by the team", expired: "No longer works", missing: "Needs an administrator" },
    hint: {
      provided: "Your calls use it. Only an administrator can change it.",
      expired: "Ask an administrator to renew it.",
      missing: "Only an administrator can give this, for the whole team.",
    },
  },
  connected: {
    done: { title: "Connected", detail: "You can close this tab." },
    others: {
      title: "This sign-in is someone else's",
      detail:
        "Only the person who started it can finish it, so nothing was connected. If you started it in a terminal, paste this page's address there.",
    },
    failed: { title: "The sign-in did not finish" },
  },
  othersLink: {
    title: "This link is someone else's",
    detail: "It was made for another person's call. Only they can answer it, and nothing was changed.",
    home: "Go to your own console",
  },
};
