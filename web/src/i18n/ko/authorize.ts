import type { authorize as english } from "../en/authorize";

export const authorize: typeof english = {
  authorize: {
    title: "클라이언트 연결",
    lead: "클라이언트가 플러그인 사용을 요청합니다. 방금 직접 plughost를 추가한 경우에만 허용하세요.",
    signInFirst: "클라이언트가 연결을 요청합니다. 로그인하면 이 페이지에 요청이 표시됩니다.",
    unusable: "이 요청은 허용할 수 없습니다",
    callsItself: "클라이언트가 밝힌 이름",
    publishedAt: "이 이름이 게시된 곳:",
    unbacked: "이 이름을 뒷받침하는 웹사이트가 없습니다. 누구나 쓸 수 있는 이름입니다.",
    goesTo: {
      refusal: "거부를 보낼 곳:",
      site: "접근 권한을 받는 웹사이트:",
      loopback: "접근 권한을 받는 이 컴퓨터의 프로그램:",
      app: "접근 권한을 받는 앱이 여는 링크 종류:",
    },
    otherSite: "이름을 게시한 웹사이트와 다른 곳입니다.",
    anyProgram: "이름과 상관없이 plughost는 어떤 프로그램인지 확인할 수 없습니다.",
    asMember: "{{who}}(으)로 로그인되어 있습니다.",
    asOwner: "이 호스트의 소유자로 로그인되어 있습니다.",
    mayUse: "클라이언트는 내 자격 증명으로 나를 대신해 플러그인을 조회하고 호출합니다.",
    mayUseOne: "클라이언트는 내 자격 증명으로 나를 대신해 {{name}}만 호출합니다.",
    mayNot: "자격 증명을 읽거나 설치하거나 카드에 응답할 수는 없습니다. '설정 > 토큰'에서 취소할 수 있습니다.",
    allow: "허용",
    deny: "거부",
    goBack: "클라이언트에 알리기",
    answered: "응답을 보냈습니다. 이 탭을 닫아도 됩니다.",
  },
};
