/* The model "${name}", exported by Neuromast: one ${item} in, one verdict out.
 *
 * It uses no heap, floating point, C library or writable global. It needs a 32-bit int.
 */
#ifndef ${NAME}_H
#define ${NAME}_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ${NAME}_INPUTS ${inputs} /* samples in a ${item} */
#define ${NAME}_CLASSES ${classes}
#define ${NAME}_SCORES ${scores}

/* Labels that are not classes. */
#define ${NAME}_UNKNOWN (-1) /* unlike anything in training, or too close to call */
#define ${NAME}_INVALID (-2) /* no signal */

#define ${NAME}_BACKGROUND ${background} /* the class that is no target; no label equals -3 */

/* A sample is round((recorded value - OFFSET) * GAIN), held within int16_t. */
#define ${NAME}_INPUT_OFFSET (${offset})
#define ${NAME}_INPUT_GAIN (${gain})

/* The instrument that it was trained for. */
${instrument}
/* Working memory. It needs no setting up; give each thread or interrupt its own. */
${state}

typedef struct {
    int32_t label; /* a class from 0, ${NAME}_UNKNOWN or ${NAME}_INVALID */
    int32_t best; /* the class that the network prefers, whatever the label */
    int32_t confidence; /* in best, from 0 to 1000 */
${measures}    int32_t scores[${NAME}_SCORES]; /* the network's outputs */
} ${name}_result;

/* Classify ${NAME}_INPUTS samples. Any values are safe. */
void ${name}_classify(${name}_state *state, const int16_t *samples, ${name}_result *result);

/* Return the name of a label, in UTF-8. */
const char *${name}_label_name(int32_t label);

/* Return 1 if this build gives the answers that the model gave in training, else 0. */
int ${name}_self_test(${name}_state *state);

#ifdef __cplusplus
}
#endif

#endif
