import { t } from "../../../i18n";
import { ErrorText } from "../../../ui/ErrorText";
import { useMedia } from "../../../ui/useMedia";

/** Each is held in memory whole. */
const mostShown = 16;

export function ResultImages({ names }: { names: string[] }) {
  const shown = names.slice(0, mostShown);
  const media = useMedia(shown);
  if (!media || names.length === 0) return null;
  return (
    <div class="result-images">
      {shown.map((name, index) =>
        media.has(name) ? (
          <img key={name} src={media.get(name)} alt={t("try.image", { position: index + 1 })} />
        ) : (
          <ErrorText key={name}>{t("try.imageMissing", { position: index + 1 })}</ErrorText>
        ),
      )}
      {names.length > mostShown && <p class="hint">{t("common.more", { total: names.length - mostShown })}</p>}
    </div>
  );
}
