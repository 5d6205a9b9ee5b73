/* Reads raw int16 samples from standard input, and prints a line for each ${item}. */
#include <stdio.h>

#include "${name}.h"

int main(void)
{
    static int16_t samples[${NAME}_INPUTS];
    static ${name}_state state;
    ${name}_result result;

    if (!${name}_self_test(&state)) {
        fputs("The self-test failed.\n", stderr);
        return 1;
    }
    while (fread(samples, sizeof samples, 1, stdin) == 1) {
        ${name}_classify(&state, samples, &result);
        printf("%s %d\n", ${name}_label_name(result.label), (int)result.confidence);
    }
    return 0;
}
