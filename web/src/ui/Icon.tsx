interface Props {
  name: string;
  src?: string;
  size?: "small" | "medium" | "large";
}

/** A plugin's picture, or its initial. It is decoration: the name always stands beside it. */
export function Icon({ name, src, size = "small" }: Props) {
  if (src) return <img class={`icon ${size}`} src={src} alt="" />;
  return <span class={`icon initial ${size}`} data-initial={[...name][0]} aria-hidden="true" />;
}
