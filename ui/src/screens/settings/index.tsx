import { useActions } from "@/app/actions";
import { navigate, type RouteOf } from "@/app/routes";
import { Page, Screen, Tabs } from "@/components";
import { Checkup } from "./Checkup";
import { General } from "./General";
import { Learned } from "./Learned";
import { Models } from "./Models";
import { Permissions } from "./Permissions";
import { Providers } from "./Providers";
import { Storage } from "./Storage";
import "./settings.css";

const SECTIONS = [
  { value: "providers", label: "Providers", View: Providers },
  { value: "models", label: "Models", View: Models },
  { value: "general", label: "General", View: General },
  { value: "learned", label: "Learned", View: Learned },
  { value: "permissions", label: "Permissions", View: Permissions },
  { value: "storage", label: "Storage", View: Storage },
  { value: "checkup", label: "Check-up", View: Checkup },
] as const;

const show = (section: string) => navigate({ screen: "settings", section }, { replace: true });

export default function SettingsScreen({ section }: RouteOf<"settings">) {
  const { value, View } = SECTIONS.find((one) => one.value === section) ?? SECTIONS[0];
  useActions(
    "Settings",
    SECTIONS.map((one) => ({ title: `Settings: ${one.label}`, run: () => show(one.value) })),
  );
  return (
    <Screen title="Settings">
      <Tabs label="Settings" value={value} options={SECTIONS} onValue={show}>
        <Page>
          <View />
        </Page>
      </Tabs>
    </Screen>
  );
}
