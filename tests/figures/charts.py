"""Looking into a chart."""


def layers(chart, kind):
    return [layer for layer in chart.layers if isinstance(layer, kind)]
