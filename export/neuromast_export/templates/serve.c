/* Answer each framed input on a UART with the model's result, for ever. */
#include "${name}.h"

${kernels}
/* From board.c. Reading returns at once with what has arrived, and feeds the watchdog. */
int32_t board_read(int8_t *bytes, int32_t room);
void board_write(const int8_t *bytes, int32_t count);

enum { COLUMNS = sizeof(${name}_result) / sizeof(int32_t) };

static Link link;

static void send(int32_t kind, const int32_t *values, int32_t count)
{
    static int8_t frame[8 * COLUMNS + 12];
    board_write(frame, answer(&link, kind, values, count, frame));
}

void serve(void)
{
    static int16_t samples[${NAME}_INPUTS];
    static ${name}_state state;
    static union { ${name}_result fields; int32_t row[COLUMNS]; } result;
    const int32_t sound = ${name}_self_test(&state);
    const int32_t hello[3] = {sound, ${NAME}_INPUTS, COLUMNS};

    send(${hello}, hello, 3);
    for (;;) {
        int8_t bytes[32];
        int32_t count = board_read(bytes, sizeof bytes), at = 0;
        while ((at = receive(&link, bytes, at, count, samples, ${NAME}_INPUTS)) >= 0) {
            if (sound && has_shot(&link)) {
                ${name}_classify(&state, samples, &result.fields);
                send(${result}, result.row, COLUMNS);
            } else {
                send(${hello}, hello, 3);
            }
        }
    }
}
