"""The same echo models as fast as NumPy and onnxruntime can run them, in float32.

Batches are cut to stay in the cache, single shots have their own path on Python scalars, and
everything after the conditioning is one ONNX graph. The speed benchmark checks their labels.
"""

import math

import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view

from neuromast_edge.kernels.decision import INVALID, UNKNOWN
from neuromast_edge.kernels.echo_auto import FLANK
from neuromast_edge.kernels.echo_window import FIRST_RETURN, UNIT

F = np.float32


def onnx_graph(model):
    from onnx import TensorProto, helper, numpy_helper  # a deployed script would not load it

    nodes, constants, name = [], [], "features"
    for i, layer in enumerate(model.float_network):
        constants.append(numpy_helper.from_array(F(layer.weights).T.copy(), f"w{i}"))
        constants.append(numpy_helper.from_array(F(layer.biases), f"b{i}"))
        nodes.append(helper.make_node("Gemm", [name, f"w{i}", f"b{i}"], [name := f"y{i}"]))
        if operator := [None, "Relu", "Sigmoid", "Tanh"][layer.activation]:
            nodes.append(helper.make_node(operator, [name], [name := f"a{i}"]))
    features, *outputs = (
        helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in ("features", "y0", name)
    )
    graph = helper.make_graph(nodes, "peer", [features], outputs, constants)
    onnx = helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 13)])
    return onnx.SerializeToString()


def _session(graph):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options)


class _Peer:
    def __init__(self, model, graph=None):
        self.front, self.decision = model.pipeline.front, model.classifier.decision
        self.session = _session(graph or onnx_graph(model))
        self.scores = self.session.get_outputs()[1].name
        self.names = [*model.classes, "invalid", "unknown"]
        self.name_array = np.array(self.names, "U8")

    def batch(self, shots, chunk):
        parts = [self.rows(shots[at : at + chunk]) for at in range(0, len(shots), chunk)]
        return self.name_array.take(np.concatenate(parts))


class ClassicPeer(_Peer):
    def __init__(self, model, graph=None):
        super().__init__(model, graph)
        unit = 2.0 ** model.classifier.network.layers[-1].fraction_bits
        targets = np.rint(np.array(self.decision.targets) / unit).astype(int)
        self.class_at = np.argsort(targets)  # of the outputs -1, 0 and 1
        self.names_at = [self.names[c] for c in self.class_at]
        self.padded = {}
        self.one_padded = np.zeros((1, 2 * self.front.length), F)

    def rows(self, shots):
        front, count = self.front, len(shots)
        if count not in self.padded:
            padded = np.zeros((count, 2 * front.length), shots.dtype)
            self.padded[count] = (
                padded,
                sliding_window_view(padded, front.length, 1),
                np.arange(count),
            )
        padded, windows, rows = self.padded[count]
        kept = np.ascontiguousarray(shots[:, : front.length])
        at = kept.argmax(1)
        peak = kept[rows, at]
        padded[:, front.peak_at : front.peak_at + front.length] = kept
        features = windows[rows, at]
        features *= features >= front.threshold
        output = self.session.run([self.scores], {"features": features.astype(F, copy=False)})[0][
            :, 0
        ]
        nearest = np.rint(output).clip(-1, 1)
        labels = self.class_at[nearest.astype(int) + 1]
        labels[np.abs(output - nearest) > 0.2] = UNKNOWN
        labels[(peak < front.min_peak) | (peak > front.max_peak)] = INVALID
        return labels

    def one(self, shot):
        front = self.front
        kept = shot[: front.length]
        at = int(kept.argmax())
        if not front.min_peak <= kept.item(at) <= front.max_peak:
            return "invalid"
        self.one_padded[0, front.peak_at : front.peak_at + front.length] = kept
        features = self.one_padded[:, at : at + front.length]
        features = features * (features >= front.threshold)
        output = self.session.run([self.scores], {"features": features})[0].item()
        nearest = min(max(round(output), -1), 1)
        return self.names_at[nearest + 1] if abs(output - nearest) <= 0.2 else "unknown"


class AutoPeer(_Peer):
    """For the conditioning that `auto` starts from. It leaves out the rare too-bright checks."""

    def __init__(self, model, graph=None):
        super().__init__(model, graph)
        window, decision = self.front.window, self.decision
        assert window.align and window.divisor == FIRST_RETURN and window.bin_shift == 0
        assert window.trace.polarity == 1 and window.trace.quiet_start == 0 and not window.headroom
        self.backdrop, self.low, self.high = map(
            F, (self.front.backdrop, self.front.low, self.front.high)
        )
        unit = 2.0 ** model.classifier.network.layers[0].fraction_bits
        self.centres = F(decision.centres).reshape(decision.classes, -1) / F(unit)
        self.sharpness = F(decision.sharpness_q12).reshape(decision.classes, -1) * F(unit / 4096)
        self.reach = F(decision.reach)
        self.tail = self.front.tail
        tested = np.arange(self.tail, window.bins - FLANK)
        self.off_target = F(np.abs(tested[:, None] - np.arange(window.bins)) > FLANK)

    def _bumps(self, values, peak):
        flanks = np.maximum(values[self.tail - FLANK : -2 * FLANK], values[self.tail + FLANK :])
        return (values[self.tail : -FLANK] - flanks) * self.off_target[:, peak]

    def _compressed(self, features):
        knee, lowest = self.front.knee, features.copy()
        for slope, lift in (0.5, knee / 2), (0.25, 1.5 * knee), (0.125, 3.5 * knee):
            line = features * slope
            line += lift
            np.minimum(lowest, line, out=lowest)
        return lowest

    def rows(self, shots):
        front, window, trace = self.front, self.front.window, self.front.window.trace
        rows, bins = np.arange(len(shots)), window.bins
        quiet = np.ascontiguousarray(shots[:, : trace.quiet_length].T)
        baseline = quiet.mean(0, dtype=F)
        least = window.slack_q4 / 16
        slack = (F(1.5) * (quiet.max(0) - quiet.min(0))).clip(least, 4 * least)
        trigger = np.maximum(np.minimum(slack, trace.bright_q4 / 64), trace.trigger_q4 / 16)
        level = np.ceil(baseline + trigger).astype(shots.dtype)
        crossing = (shots[:, : trace.search] >= level[:, None]).argmax(1).clip(1)
        rise = sliding_window_view(shots, trace.rise + 1, 1)[rows, crossing - 1].T - baseline
        gain = rise[1:].max(0).clip(1)
        at = (rise[1:] >= gain / 2).argmax(0)
        before, after = rise[at, rows], rise[at + 1, rows]
        edge = crossing - 1 + at + ((gain / 2 - before) / (after - before).clip(1)).clip(0, 1)
        start = (edge + (window.start - window.edge_q4 / 16)).clip(1, trace.samples - bins - 2)
        whole = start.astype(int)

        cuts = np.add.outer(rows * trace.samples, [0, 0, bins])
        cuts[:, 1:] += whole[:, None]
        top = np.maximum.reduceat(shots.ravel(), cuts.ravel()).reshape(-1, 3).T
        bottom = np.minimum.reduceat(shots.ravel(), cuts.ravel()).reshape(-1, 3).T
        scale = UNIT / gain
        taken = sliding_window_view(shots, bins + 1, 1)[rows, whole].T.astype(F, order="C")
        values = taken[1:] - taken[:-1]
        values *= (start - whole).astype(F)
        values += taken[:-1]
        values -= baseline
        values *= scale
        over = np.maximum(values - self.high[:-1, None], self.low[:-1, None] - values).max(0)
        over = np.maximum(over, (np.maximum(top[0], top[2]) - baseline) * scale - self.high[-1])
        over = np.maximum(
            over, self.low[-1] - (np.minimum(bottom[0], bottom[2]) - baseline) * scale
        )

        margin = front.patch // 2 + 1
        excess = np.zeros((bins + 2 * margin, len(shots)), F)
        np.maximum(values - self.backdrop[:, None], 0, out=excess[margin:-margin])
        peak = excess[margin:-margin].argmax(0)  # the range, to the nearest sample
        over = np.maximum(over, self._bumps(values, peak).max(0) - front.ripple)
        patch = excess.take((peak + 2 + np.arange(front.patch)[:, None]) * len(shots) + rows)
        features = self._compressed(np.concatenate([values, patch])).T.copy()
        components, scores = self.session.run(None, {"features": features})
        labels = scores.argmax(1)
        odds = np.exp(scores.T - scores[rows, labels]).sum(0)
        gaps = (components - self.centres.take(labels, 0)) * self.sharpness.take(labels, 0)
        far = np.einsum("ij,ij->i", gaps, gaps) > self.reach[labels]
        labels[far | (over > slack * scale) | (odds * self.decision.min_confidence > 1000)] = (
            UNKNOWN
        )
        labels[top.max(0) - bottom.min(0) <= window.floor] = INVALID
        return labels

    def one(self, shot):
        front, window, trace = self.front, self.front.window, self.front.window.trace
        head, bins = shot[: trace.search + trace.rise].tolist(), window.bins
        quiet = head[: trace.quiet_length]
        baseline, least = sum(quiet) / len(quiet), window.slack_q4 / 16
        slack = min(max(1.5 * (max(quiet) - min(quiet)), least), 4 * least)
        level = baseline + max(min(slack, trace.bright_q4 / 64), trace.trigger_q4 / 16)
        at = next((i for i in range(1, trace.search) if head[i] >= level), None)
        if at is None:
            return "invalid" if int(shot.max()) - int(shot.min()) <= window.floor else "unknown"
        gain = max(head[at : at + trace.rise]) - baseline
        while head[at] < baseline + gain / 2:
            at += 1
        edge = at - (head[at] - baseline - gain / 2) / max(head[at] - head[at - 1], 1)
        start = max(edge + window.start - window.edge_q4 / 16, 1)
        whole, scale = int(start), UNIT / gain
        taken = shot[whole : whole + bins + 1].astype(F)
        phase = start - whole
        values = taken[:-1] * ((1 - phase) * scale) + taken[1:] * (phase * scale) - baseline * scale
        rest = shot[whole + bins :]
        top = max(rest.item(rest.argmax()), *head[:whole])
        bottom = min(rest.item(rest.argmin()), *head[:whole])
        over = np.maximum(values - self.high[:-1], self.low[:-1] - values)
        over = max(
            over.item(over.argmax()),
            (top - baseline) * scale - front.high[-1],
            front.low[-1] - (bottom - baseline) * scale,
        )
        margin = front.patch // 2 + 1
        excess = np.zeros(bins + 2 * margin, F)
        peak = np.maximum(values - self.backdrop, 0, out=excess[margin:-margin]).argmax()
        bumps = self._bumps(values, peak)
        over = max(over, bumps.item(bumps.argmax()) - front.ripple)
        features = self._compressed(
            np.concatenate([values, excess[peak + 2 : peak + 2 + front.patch]])
        )
        components, scores = self.session.run(None, {"features": features[None]})
        scores = scores[0].tolist()
        best = scores.index(max(scores))
        odds = sum(math.exp(score - scores[best]) for score in scores)
        gaps = (components[0] - self.centres[best]) * self.sharpness[best]
        doubtful = over > slack * scale or odds * self.decision.min_confidence > 1000
        return "unknown" if doubtful or gaps.dot(gaps) > self.reach[best] else self.names[best]
