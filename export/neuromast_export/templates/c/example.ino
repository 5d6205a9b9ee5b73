// For any 32-bit Arduino board.
#include <${name}.h>

static int16_t samples[${NAME}_INPUTS];
static ${name}_state state;

void setup()
{
    Serial.begin(115200);
    while (!${name}_self_test(&state)) {
        Serial.println("The self-test failed.");
        delay(1000);
    }
}

void loop()
{
    // Read your digitiser here instead.
    for (int i = 0; i < ${NAME}_INPUTS; i++) {
        samples[i] = (int16_t)analogRead(A0);
    }
    ${name}_result result;
    ${name}_classify(&state, samples, &result);
    Serial.println(${name}_label_name(result.label));
    delay(100);
}
