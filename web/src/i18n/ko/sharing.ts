import type { sharing as english } from "../en/sharing";

export const sharing: typeof english = {
  sharing: {
    title: "팀과 공유",
    note: "여기서 제공한 것은 각 멤버의 것 대신 모든 멤버의 호출에 쓰입니다. 멤버는 읽거나 바꿀 수 없습니다. 제거하면 다시 각자의 것을 씁니다.",
    nativeCode:
      "이 플러그인의 네이티브 코드에는 값 자체가 전달됩니다. 그 코드는 모든 멤버를 위해 실행되며, 누구에게든 값을 넘길 수 있습니다.",
    hosts: {
      title: "팀에 허용할 다른 호스트",
      note: "플러그인은 모든 멤버에 대해 이 호스트에도 접속할 수 있습니다. 자격 증명은 전송되지 않습니다.",
      label: "호스트",
    },
    state: { provided: "팀에서 제공", expired: "더 이상 작동하지 않음", missing: "관리자 필요" },
    hint: {
      provided: "내 호출에 이것이 쓰입니다. 관리자만 바꿀 수 있습니다.",
      expired: "관리자에게 갱신을 요청하세요.",
      missing: "관리자만 팀 전체를 위해 제공할 수 있습니다.",
    },
  },
  connected: {
    done: { title: "연결되었습니다", detail: "이 탭을 닫아도 됩니다." },
    others: {
      title: "다른 사람의 로그인입니다",
      detail:
        "시작한 사람만 완료할 수 있으므로 아무것도 연결되지 않았습니다. 터미널에서 시작했다면 이 페이지의 주소를 그곳에 붙여 넣으세요.",
    },
    failed: { title: "로그인이 완료되지 않았습니다" },
  },
  othersLink: {
    title: "다른 사람의 링크입니다",
    detail: "다른 사람의 호출을 위해 만든 링크이며 본인만 응답할 수 있습니다. 아무것도 바뀌지 않았습니다.",
    home: "내 콘솔로 이동",
  },
};
