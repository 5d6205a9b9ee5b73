/* Inputs from training, and their results. Leave this file out if flash is short. */
#include "${name}.h"

${test_inputs}

${test_results}

int ${name}_self_test(${name}_state *state)
{
    int same = 1;
    for (int32_t n = 0; n < ${tests}; n++) {
        const int32_t *row = &test_results[n * ${columns}];
        ${name}_result result;
        ${name}_classify(state, &test_inputs[n * ${NAME}_INPUTS], &result);
        same &= result.label == row[0] && result.best == row[1] && result.confidence == row[2];
${compare_measures}        for (int32_t i = 0; i < ${NAME}_SCORES; i++) {
            same &= result.scores[i] == row[${scores_column} + i];
        }
    }
    return same;
}
