import { useEffect, useState } from "preact/hooks";
import type { ResultCard } from "../../../api/types";
import { mediaIn, useMedia, withMedia } from "../../../ui/useMedia";
import { controls, draw, emptyFrame } from "./markup";

interface Props {
  card: ResultCard;
  title: string;
  /** Hears the `data-` attributes of the button or link that was pressed. */
  onPress(control: DOMStringMap): void;
}

/** A document of its own, so that neither the card's styles nor its boxes reach the console. */
export function ResultFrame({ card, title, onPress }: Props) {
  const [frame, setFrame] = useState<Document | null>(null);
  const media = useMedia(mediaIn(card.html));

  useEffect(() => {
    if (frame?.defaultView && media) draw(frame.defaultView, withMedia(card.html, media));
  }, [frame, card.html, media]);

  useEffect(() => {
    if (!frame) return;
    function press(event: Event) {
      const control = (event.target as Element).closest<HTMLElement>(controls);
      if (!control || control.matches(":disabled")) return;
      event.preventDefault();
      onPress({ ...control.dataset });
    }
    frame.onclick = press;
    frame.onkeydown = (event) => {
      if ((event.key === "Enter" || event.key === " ") && !event.repeat) press(event);
    };
  }, [frame, onPress]);

  return (
    <iframe
      class="result-frame"
      title={title}
      srcdoc={emptyFrame}
      height={card.height}
      onLoad={(event) => setFrame(event.currentTarget.contentDocument)}
    />
  );
}
