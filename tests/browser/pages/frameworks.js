// Controlled fields and React's tag widgets. Each keeps `window.model` equal to the app's own state.

import Autocomplete from "@mui/material/Autocomplete";
import TextField from "@mui/material/TextField";
import { createElement, useState } from "react";
import { createRoot } from "react-dom/client";
import Creatable from "react-select/creatable";
import { createApp, h, ref, vModelText, withDirectives } from "vue";

const lines = (text) => text.split("\n").filter(Boolean);
const option = (label) => ({ label, value: label });

const components = {
  react() {
    const [text, setText] = useState("sandals\n");
    window.model = () => lines(text);
    return createElement("textarea", { id: "field", value: text, onChange: (event) => setText(event.target.value) });
  },
  "react-select"() {
    const [value, onChange] = useState([option("sandals")]);
    window.model = () => value.map(({ label }) => label);
    return createElement(Creatable, { inputId: "field", isMulti: true, value, onChange });
  },
  mui() {
    const [value, setValue] = useState(["sandals"]);
    window.model = () => value;
    const renderInput = (props) => createElement(TextField, props);
    const onChange = (_, chosen) => setValue(chosen);
    return createElement(Autocomplete, {
      id: "field",
      multiple: true,
      freeSolo: true,
      options: [],
      value,
      onChange,
      renderInput,
    });
  },
};

const root = document.getElementById("root");
if (root.dataset.kind === "vue") {
  const text = ref("sandals\n");
  window.model = () => lines(text.value);
  const box = () => h("textarea", { id: "field", "onUpdate:modelValue": (value) => (text.value = value) });
  createApp({ render: () => h("div", withDirectives(box(), [[vModelText, text.value]])) }).mount(root);
} else {
  createRoot(root).render(createElement(components[root.dataset.kind]));
}
