import type { authorize as english } from "../en/authorize";

export const authorize: typeof english = {
  authorize: {
    title: "クライアントを接続",
    lead: "クライアントがプラグインの使用を求めています。いま自分で plughost を追加した場合にだけ許可してください。",
    signInFirst: "クライアントが接続を求めています。サインインすると、このページに要求が表示されます。",
    unusable: "この要求は許可できません",
    callsItself: "クライアントが名乗る名前",
    publishedAt: "この名前の公開元:",
    unbacked: "この名前を裏付けるウェブサイトはありません。誰でも名乗れます。",
    goesTo: {
      refusal: "拒否の送信先:",
      site: "アクセス権は次のウェブサイトに渡されます:",
      loopback: "アクセス権はこのコンピューター上のプログラムに渡されます:",
      app: "アクセス権は次の種類のリンクを開くアプリに渡されます:",
    },
    otherSite: "これは名前を公開しているウェブサイトとは異なります。",
    anyProgram: "名前にかかわらず、どのプログラムなのかを plughost は確認できません。",
    asMember: "{{who}} としてサインインしています。",
    asOwner: "このホストのオーナーとしてサインインしています。",
    mayUse: "クライアントはあなたとして、あなたの認証情報でプラグインを一覧し、呼び出します。",
    mayUseOne: "クライアントはあなたとして、あなたの認証情報で {{name}} だけを呼び出します。",
    mayNot: "認証情報の読み取り、インストール、カードへの応答はできません。「設定 > トークン」で取り消せます。",
    allow: "許可",
    deny: "拒否",
    goBack: "クライアントに伝える",
    answered: "回答を送信しました。このタブは閉じてかまいません。",
  },
};
