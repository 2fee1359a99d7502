// The state comes by way of a plain widget, since anywidget drops every update to one that took more than
// two seconds to start. `listener` is called now, and whenever it changes.
async function follow(model, listener) {
  const state = await model.widget_manager.get_model(model.get("state_id"));
  const call = () => state.get("value") && listener(JSON.parse(state.get("value")));
  state.on("change:value", call);
  await call();
  return () => state.off("change:value", call);
}

// A reloaded JupyterLab no longer hears the kernel's updates of the saved recipe, so the page makes them too.
function initialize({ model }) {
  follow(model, ({ saved }) => {
    for (const { outputs } of model.widget_manager.context?.model.cells ?? [])
      for (let index = 0; index < outputs?.length; index++)
        if (outputs.get(index).metadata.evosim === saved.metadata.evosim)
          if (outputs.get(index).data["text/plain"] !== saved.data["text/plain"])
            outputs.set(index, { output_type: "display_data", ...saved });
  });
}

async function render({ model, el }) {
  const library = await model.widget_manager.get_model(model.get("plotly_id"));
  const source = new Blob([library.get("value")], { type: "text/javascript" });
  window.evosimPlotly ??= import(URL.createObjectURL(source)).then(() => window.Plotly);
  const Plotly = await window.evosimPlotly;
  const plot = el.appendChild(document.createElement("div"));
  const stop = await follow(model, ({ figure }) => Plotly.react(plot, figure));
  const box = new ResizeObserver(() => plot.offsetWidth && Plotly.Plots.resize(plot));
  box.observe(plot);
  return () => (stop(), box.disconnect(), Plotly.purge(plot));
}

export default { initialize, render };
