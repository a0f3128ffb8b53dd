export function ErrorText({ children }: { children?: string }) {
  if (!children) return null;
  return (
    <p class="error-text" role="alert">
      {children}
    </p>
  );
}
