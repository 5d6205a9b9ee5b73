/* Rows of int16 in, rows of int32 out, through an exported C library. */
#include <stdio.h>

#include "${name}.h"

int main(void)
{
    static int16_t samples[${NAME}_INPUTS];
    static ${name}_state state;
    ${name}_result result;

    if (!${name}_self_test(&state)) {
        fputs("the model failed its self-test\n", stderr);
        return 1;
    }
    while (fread(samples, sizeof samples, 1, stdin) == 1) {
        ${name}_classify(&state, samples, &result);
        fwrite(&result, sizeof result, 1, stdout);
    }
    return 0;
}
