import { t } from "../../i18n";
import { ConnectClient } from "./ConnectClient";
import { Examples } from "./Examples";
import "./welcome.css";

export function WelcomePage() {
  return (
    <>
      <div class="welcome-head">
        <h1>{t("welcome.title")}</h1>
        <p class="muted">{t("welcome.lead")}</p>
      </div>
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
