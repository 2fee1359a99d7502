"""Fits a figure to its box. plotly draws it before it is on the page, and then heeds only the window."""

import anywidget


class Fitter(anywidget.AnyWidget):
    """Shows nothing. It goes in the figure's box."""

    _esm = """
    function render({ el }) {
      const box = new ResizeObserver(() => window.dispatchEvent(new Event("resize")));
      const arrival = new ResizeObserver(() => {
        if (el.parentElement) {
          box.observe(el.parentElement);
          arrival.disconnect();
        }
      });
      arrival.observe(el);
      return () => [box, arrival].forEach((observer) => observer.disconnect());
    }
    export default { render };
    """
