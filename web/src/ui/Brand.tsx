export function Brand() {
  return (
    <span class="brand">
      <img src="/favicon.svg" alt="" />
      plughost
    </span>
  );
}
