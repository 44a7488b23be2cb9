import { Fragment, type ReactNode } from "react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";

interface Pane {
  id: string;
  content: ReactNode;
  /** Pixels, or a share such as `"40%"`. Without it the pane takes what is left. */
  size?: number | string;
  minSize?: number;
}

/** Resizable panes whose sizes are remembered under `id`. A falsy entry is left out. */
export function Panes({
  id,
  vertical,
  panes,
}: {
  id: string;
  vertical?: boolean;
  panes: (Pane | false | undefined)[];
}) {
  const shown = panes.filter((pane) => !!pane);
  const panelId = (pane: Pane) => `${id}-${pane.id}`;
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({
    id,
    panelIds: shown.map(panelId),
    onlySaveAfterUserInteractions: true,
  });
  return (
    <Group
      className="panes"
      orientation={vertical ? "vertical" : "horizontal"}
      defaultLayout={defaultLayout}
      onLayoutChanged={onLayoutChanged}
    >
      {shown.map((pane, index) => (
        <Fragment key={pane.id}>
          {index > 0 && <Separator className="pane-separator" aria-label="Resize" />}
          <Panel
            id={panelId(pane)}
            className="pane"
            defaultSize={pane.size}
            minSize={pane.minSize ?? (vertical ? 80 : 200)}
          >
            {pane.content}
          </Panel>
        </Fragment>
      ))}
    </Group>
  );
}
