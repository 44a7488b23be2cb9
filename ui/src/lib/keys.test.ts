import { expect, test } from "vitest";
import { isEnter, keyLabel } from "./keys";

test("the Enter that confirms an input method's word is no Enter", () => {
  expect(isEnter({ key: "Enter", keyCode: 229, isComposing: false })).toBe(false);
  expect(isEnter({ key: "Enter", keyCode: 13, nativeEvent: { isComposing: true } })).toBe(false);
  expect(isEnter({ key: "Enter", keyCode: 13, isComposing: false })).toBe(true);
});

test("keys are labelled for the platform", () => {
  expect(keyLabel("mod+shift+comma", false)).toEqual(["Ctrl", "Shift", ","]);
  expect(keyLabel("mod+k", true)).toEqual(["⌘", "K"]);
});
