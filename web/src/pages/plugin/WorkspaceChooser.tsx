import { Folder } from "lucide-preact";
import { useId, useRef, useState } from "preact/hooks";
import { FolderPicker } from "../../cards/question/FolderPicker";
import { openPage, type WantedPage } from "../../frames/useOpenedPage";
import { t } from "../../i18n";
import { cardCommands } from "../../state/interactions";
import { pluginName } from "../../state/plugins";
import { chooseWorkspace } from "../../state/workspaces";
import { Button } from "../../ui/Button";
import { ErrorText } from "../../ui/ErrorText";
import { Literal } from "../../ui/Literal";
import { useTask } from "../../ui/useTask";

/** Shows and changes the folder that a plugin's panel and views work on. */
export function WorkspaceChooser({ pluginId, wanted }: { pluginId: string; wanted: WantedPage }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const task = useTask();
  /** What the field says, while the dialog is open. */
  const [path, setPath] = useState<string>();

  function open() {
    task.setError(undefined);
    setPath(wanted.workspace ?? "");
    dialog.current?.showModal();
  }

  function choose(workspace?: string) {
    task.run(async () => {
      // The host judges the folder before the page that is open gives way to it.
      if (workspace) await openPage(pluginId, { ...wanted, workspace });
      chooseWorkspace(pluginId, workspace);
      dialog.current?.close();
    });
  }

  return (
    <div class="workspace-row">
      <Folder />
      {wanted.workspace ? <Literal>{wanted.workspace}</Literal> : <span class="muted">{t("workspace.none")}</span>}
      <Button onClick={open}>{t("workspace.choose")}</Button>
      <dialog ref={dialog} class="dialog workspace-dialog" aria-labelledby={titleId} onClose={() => setPath(undefined)}>
        <h2 id={titleId}>{t("workspace.choose")}</h2>
        <p class="muted">{t("workspace.consequence", { name: pluginName(pluginId) })}</p>
        {path !== undefined && (
          <FolderPicker
            commands={cardCommands}
            path={path}
            onChange={(update) => setPath((typed) => (typed === undefined ? typed : update(typed)))}
          />
        )}
        <ErrorText>{task.error}</ErrorText>
        <div class="actions">
          {wanted.workspace && <Button onClick={() => choose()}>{t("workspace.clear")}</Button>}
          <Button onClick={() => dialog.current?.close()}>{t("common.cancel")}</Button>
          <Button variant="primary" busy={task.busy} disabled={!path?.trim()} onClick={() => choose(path?.trim())}>
            {t("question.choose")}
          </Button>
        </div>
      </dialog>
    </div>
  );
}
