import { t } from "../../i18n";
import { PageHead } from "../../ui/PageHead";
import { ConnectClient } from "./ConnectClient";
import { Examples } from "./Examples";
import "./welcome.css";

export function WelcomePage() {
  return (
    <>
      <PageHead title={t("welcome.title")} lead={t("welcome.lead")} />
      <ol class="tour">
        {(["install", "run", "paste"] as const).map((step) => (
          <li key={step}>
            <strong>{t(`welcome.${step}.title`)}</strong>
            <span class="muted">{t(`welcome.${step}.text`)}</span>
          </li>
        ))}
      </ol>
      <Examples />
      <ConnectClient />
    </>
  );
}
