/* Start-up, USART1 (PA9 out, PA10 in) and the watchdog of an STM32F405.
 *
 * It stays on the internal 16 MHz oscillator, so it runs whatever crystal the board has.
 */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define RCC_AHB1ENR REGISTER(0x40023830u)
#define RCC_APB2ENR REGISTER(0x40023844u)
#define GPIOA_MODER REGISTER(0x40020000u)
#define GPIOA_PUPDR REGISTER(0x4002000Cu)
#define GPIOA_AFRH REGISTER(0x40020024u)
#define USART1_SR REGISTER(0x40011000u)
#define USART1_DR REGISTER(0x40011004u)
#define USART1_BRR REGISTER(0x40011008u)
#define USART1_CR1 REGISTER(0x4001100Cu)
#define IWDG_KR REGISTER(0x40003000u)
#define IWDG_PR REGISTER(0x40003004u)
#define NVIC_ISER1 REGISTER(0xE000E104u)
#define NVIC_ICER1 REGISTER(0xE000E184u)
#define SCB_VTOR REGISTER(0xE000ED08u)
#define SCB_AIRCR REGISTER(0xE000ED0Cu)

#define CLOCK_HZ 16000000u
#define BAUD ${baud}u
#define USART1_IRQ 37
#define RXNE_OR_OVERRUN (1u << 5 | 1u << 3)
#define TXE (1u << 7)
#define RING_BYTES 1024u

extern uint32_t bss_start[], bss_end[], stack_top[];
void serve(void);
void reset(void);

static volatile uint8_t ring[RING_BYTES];
static volatile uint32_t ring_in, ring_out;

static void on_fault(void)
{
    SCB_AIRCR = 0x05FA0004u; /* reset */
    for (;;) {
    }
}

static void on_usart1(void)
{
    if (ring_in - ring_out == RING_BYTES) {
        NVIC_ICER1 = 1u << (USART1_IRQ - 32); /* until board_read makes room */
    } else if (USART1_SR & RXNE_OR_OVERRUN) {
        ring[ring_in % RING_BYTES] = (uint8_t)USART1_DR;
        ring_in++;
    }
}

typedef void (*Handler)(void);

__attribute__((section(".vectors"), used)) static const Handler vectors[16 + USART1_IRQ + 1] = {
    (Handler)stack_top, reset, on_fault, on_fault, [16 + USART1_IRQ] = on_usart1,
};

void reset(void)
{
    for (volatile uint32_t *word = bss_start; word < bss_end; word++) {
        *word = 0;
    }
    SCB_VTOR = (uint32_t)vectors; /* the boot loader leaves its own there */
    IWDG_KR = 0xCCCCu; /* start the watchdog */
    IWDG_KR = 0x5555u;
    IWDG_PR = 3; /* about 4 s */

    RCC_AHB1ENR |= 1u << 0; /* port A */
    RCC_APB2ENR |= 1u << 4; /* USART1 */
    (void)RCC_APB2ENR; /* the clocks take a moment to arrive */
    GPIOA_AFRH = (GPIOA_AFRH & ~0xFF0u) | 0x770u;
    GPIOA_PUPDR = (GPIOA_PUPDR & ~(3u << 20)) | 1u << 20; /* an open input stays idle */
    GPIOA_MODER = (GPIOA_MODER & ~(15u << 18)) | 10u << 18;
    USART1_BRR = (CLOCK_HZ + BAUD / 2) / BAUD;
    USART1_CR1 = 1u << 13 | 1u << 5 | 1u << 3 | 1u << 2; /* on, interrupt, send, receive */
    serve();
}

int32_t board_read(int8_t *bytes, int32_t room)
{
    int32_t count = 0;
    IWDG_KR = 0xAAAAu; /* feed the watchdog */
    for (; count < room && ring_out != ring_in; ring_out++) {
        bytes[count++] = (int8_t)ring[ring_out % RING_BYTES];
    }
    NVIC_ISER1 = 1u << (USART1_IRQ - 32);
    return count;
}

void board_write(const int8_t *bytes, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        while (!(USART1_SR & TXE)) {
        }
        USART1_DR = (uint8_t)bytes[i];
    }
}
