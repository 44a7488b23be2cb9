import { Dices } from "lucide-react";
import { call } from "@/api";
import { navigate } from "@/app/routes";
import { Button, Menu, toast } from "@/components";

const SIZES = [10, 20, 50, 100];

export function SpotCheck({ reader, field }: { reader: string; field?: string }) {
  async function draw(size: number) {
    const drawn = await call("spot_check", { reader, field, size });
    if (drawn > 0) navigate({ screen: "review", name: field, doubt: "spot_check" });
    else toast("Every accepted value is reviewed or already in the queue.", { tone: "neutral" });
  }
  return (
    <Menu items={SIZES.map((size) => ({ title: `Review ${size} accepted values, at random`, run: () => draw(size) }))}>
      <Button icon={Dices}>{field === undefined ? "Spot check" : "Check this field"}</Button>
    </Menu>
  );
}
