
/* What the native engine calls. These only loop; all arithmetic is in the kernels above. */

const char neuromast_digest[] = "${digest}";

KERNEL void finish(const int16_t *restrict components, const int16_t *restrict scores,
                   int32_t *restrict results, int64_t count)
{
    const int32_t width = model.classifier.network.layers[0].outputs;
    const int32_t outputs = COLUMNS - SCORES_COLUMN;
    for (int64_t n = 0; n < count; n++) {
        decide(&model.classifier.decision, &components[n * width], &scores[n * outputs],
               &results[n * COLUMNS]);
        for (int32_t i = 0; i < outputs; i++) {
            results[n * COLUMNS + SCORES_COLUMN + i] = scores[n * outputs + i];
        }
    }
}

void neuromast_step(const int16_t *input, int32_t *result)
{
    State state;
    step(&model, &state, input, result);
}

/* The parts of `step`, each over a block of inputs. One input is a long chain in which each link
 * waits for the last, so the processor is fast only where it can overlap several inputs. */
void neuromast_steps(const int16_t *restrict inputs, int32_t *restrict results, int64_t count)
{
    const Network *network = &model.classifier.network;
    int16_t signals[BLOCK * SIGNALS];
    State state;
    while (count > 0) {
        const int64_t rows = count < BLOCK ? count : BLOCK;
        for (int64_t n = 0; n < rows; n++) {
            /* Where a front end skips part of each input, the processor does not fetch ahead. */
            for (int32_t i = 0; i < FETCHED; i += 32) {
                __builtin_prefetch(&inputs[(n + 8 < count ? n + 8 : n) * INPUTS + i]);
            }
            describe(&model.front, &inputs[n * INPUTS], state.work, &signals[n * FEATURES],
                     &results[n * COLUMNS]);
        }
        int16_t *x = signals;
        UNROLL
        for (int32_t depth = 0; depth < network->layers_count; depth++) {
            const Layer *layer = &network->layers[depth];
            int16_t *y = &x[BLOCK * layer->inputs];
            for (int64_t n = 0; n < rows; n++) {
                affine(layer, &x[n * layer->inputs], &y[n * layer->outputs]);
            }
            activate(layer->activation, y, (int32_t)rows * layer->outputs);
            x = y;
        }
        finish(&signals[BLOCK * FEATURES], x, results, rows);
        count -= rows;
        inputs += rows * INPUTS;
        results += rows * COLUMNS;
    }
}

/* The two ends of `step`, for engines that run the network elsewhere. */

void neuromast_describe(const int16_t *inputs, int16_t *features, int32_t *results, int64_t count)
{
    State state;
    for (int64_t n = 0; n < count; n++) {
        describe(&model.front, &inputs[n * INPUTS], state.work, &features[n * FEATURES],
                 &results[n * COLUMNS]);
    }
}

void neuromast_decide(const int16_t *components, const int16_t *scores, int32_t *results,
                      int64_t count)
{
    finish(components, scores, results, count);
}
