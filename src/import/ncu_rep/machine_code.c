// NVIDIA does not document the encoding. The tests set these opcodes beside the counts by opcode
// that reports hold.
#include "import/ncu_rep/machine_code.h"

#include "read/protobuf.h"

enum { NO_SCOREBOARD = 7, TRUE_PREDICATE = 7, RELATIVE_CALL = 0x944, PLAIN_BRANCH = 0x947 };

// By the low nine bits; the three above them choose the form of the operands.
static const char *const mnemonics[512] = {
    [0x028] = "DMUL",     [0x029] = "DADD",    [0x02A] = "DSETP",  [0x02B] = "DFMA",
    [0x037] = "IMMA",     [0x03B] = "LDSM",    [0x03C] = "HMMA",   [0x03F] = "DMMA",
    [0x044] = "STSM",     [0x100] = "FLO",     [0x101] = "BREV",   [0x104] = "F2F",
    [0x105] = "F2I",      [0x106] = "I2F",     [0x107] = "FRND",   [0x108] = "MUFU",
    [0x109] = "POPC",     [0x110] = "F2F",     [0x111] = "F2I",    [0x112] = "I2F",
    [0x113] = "FRND",     [0x11A] = "DEPBAR",  [0x11D] = "BAR",    [0x141] = "BSYNC",
    [0x142] = "BREAK",    [0x143] = "CALL",    [0x144] = "CALL",   [0x147] = "BRA",
    [0x148] = "WARPSYNC", [0x149] = "BRX",     [0x14D] = "EXIT",   [0x150] = "RET",
    [0x160] = "TEX",      [0x161] = "TEX",     [0x166] = "TLD",    [0x167] = "TLD",
    [0x180] = "LD",       [0x181] = "LDG",     [0x182] = "LDC",    [0x183] = "LDL",
    [0x184] = "LDS",      [0x185] = "ST",      [0x186] = "STG",    [0x187] = "STL",
    [0x188] = "STS",      [0x18A] = "ATOM",    [0x18B] = "ATOM",   [0x18C] = "ATOMS",
    [0x18D] = "ATOMS",    [0x18E] = "RED",     [0x192] = "MEMBAR", [0x1A2] = "ATOM",
    [0x1A3] = "ATOMG",    [0x1A6] = "REDG",    [0x1A7] = "SYNCS",  [0x1A8] = "ATOMG",
    [0x1A9] = "ATOMG",    [0x1AC] = "LDCU",    [0x1AE] = "LDGSTS", [0x1B2] = "SYNCS",
    [0x1B4] = "UTMALDG",  [0x1B5] = "UTMASTG", [0x1C6] = "FENCE",  [0x1F0] = "HGMMA",
};

static unsigned bits(uint64_t word, unsigned first, unsigned count)
{
    return (unsigned)(word >> first) & ((1U << count) - 1);
}

static uint8_t scoreboard_bit(unsigned number)
{
    return (uint8_t)(number == NO_SCOREBOARD ? 0 : 1U << number);
}

// In words from the next instruction. From Hopper on, its low eight bits stand apart.
static int32_t jump_of(uint64_t low, unsigned sm)
{
    uint32_t words = (uint32_t)(low >> 34);
    if (sm >= 90)
        words = words << 8 | bits(low, 16, 8);
    return (int32_t)(words * 4 + INSTRUCTION_BYTES);
}

struct machine_instruction machine_decode(struct slice code, unsigned sm)
{
    struct machine_instruction decoded = {0};
    uint64_t low, high;
    if (sm < 70 || !take_little_endian(&code, 8, &low) || !take_little_endian(&code, 8, &high))
        return decoded;
    const char *mnemonic = mnemonics[bits(low, 0, 9)];
    decoded.mnemonic = mnemonic ? mnemonic : "";
    decoded.guards_result = scoreboard_bit(bits(high, 46, 3));
    decoded.guards_operands = scoreboard_bit(bits(high, 49, 3));
    decoded.awaits = (uint8_t)bits(high, 52, 6);
    decoded.is_conditional = bits(low, 12, 4) != TRUE_PREDICATE;
    bool is_branch = !strcmp(decoded.mnemonic, "BRA");
    decoded.has_jump = is_branch || bits(low, 0, 12) == RELATIVE_CALL;
    decoded.jump = decoded.has_jump ? jump_of(low, sm) : 0;
    if (is_branch) {
        decoded.is_conditional |= bits(low, 0, 12) != PLAIN_BRANCH || bits(low, 32, 2) ||
                                  bits(high, 23, 4) != TRUE_PREDICATE;
    }
    return decoded;
}
