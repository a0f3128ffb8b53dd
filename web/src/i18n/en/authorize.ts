export const authorize = {
  authorize: {
    title: "Connect a client",
    lead: "A client asks to use your plugins. Allow it only if you have just added plughost to it yourself.",
    signInFirst: "A client asks to connect. Sign in, and this page goes on to its request.",
    unusable: "This request cannot be allowed",
    callsItself: "The client calls itself",
    publishedAt: "That name is published at",
    unbacked: "No website backs that name. Anyone could have chosen it.",
    goesTo: {
      refusal: "The refusal goes to",
      site: "Access goes to the website",
      loopback: "Access goes to a program on this computer, at",
      app: "Access goes to the app that opens links of the kind",
    },
    otherSite: "That is not the website that publishes the name.",
    anyProgram: "plughost cannot tell which program that is, whatever its name.",
    asMember: "You are signed in as {{who}}.",
    asOwner: "You are signed in as the owner of this host.",
    mayUse: "The client will list and call plugins as you, with your credentials.",
    mayUseOne: "The client will call only {{name}}, as you and with your credentials.",
    mayNot:
      "It cannot read a credential, install a plugin or answer a card. You can revoke it under Settings > Tokens.",
    allow: "Allow",
    deny: "Deny",
    goBack: "Tell the client",
    answered: "Your answer is sent. You can close this tab.",
  },
};
