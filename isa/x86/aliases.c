#include "isa/x86/aliases.h"

#include "support/config.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static const char *const conditionals[] = {"j", "set", "cmov"};

static void append_word(struct buffer *name, const char *word, const struct config *aliases)
{
    TABLE_EACH(stem, conditionals) {
        const char *condition =
            text_starts_with(word, *stem)
                ? config_value(config_section(aliases, "conditions"), word + strlen(*stem))
                : NULL;
        if (condition) {
            buffer_printf(name, "%s%s", *stem, condition);
            return;
        }
    }
    const char *mnemonic = config_value(config_section(aliases, "mnemonics"), word);
    buffer_append_text(name, mnemonic ? mnemonic : word);
}

void aliases_normalise(struct buffer *name, const char *text)
{
    struct config aliases = {0};
    config_load_asset(&aliases, "config/x86/aliases.ini");
    struct buffer lowered = {0};
    for (; *text; text++) {
        buffer_append_byte(&lowered, (uint8_t)tolower((unsigned char)*text));
        if (*text == ',')
            buffer_append_byte(&lowered, ' ');
    }
    text_list words = {0};
    text_list_split(&words, buffer_text(&lowered), " \t\r\n");
    ARRAY_EACH(word, &words) {
        if (word != words.items && **word != ',')
            buffer_append_byte(name, ' ');
        append_word(name, *word, &aliases);
    }
    text_list_free(&words);
    buffer_free(&lowered);
    config_free(&aliases);
}

void aliases_list(text_list *pairs)
{
    struct config aliases = {0};
    struct buffer word = {0};
    config_load_asset(&aliases, "config/x86/aliases.ini");
    ARRAY_EACH(entry, &config_section(&aliases, "mnemonics")->entries) {
        text_list_add(pairs, entry->key);
        text_list_add(pairs, entry->value);
    }
    ARRAY_EACH(entry, &config_section(&aliases, "conditions")->entries) {
        for (size_t i = 0; i < 2 * COUNT_OF(conditionals); i++) {
            buffer_clear(&word);
            buffer_printf(&word, "%s%s", conditionals[i / 2], i % 2 ? entry->value : entry->key);
            text_list_add(pairs, buffer_text(&word));
        }
    }
    buffer_free(&word);
    config_free(&aliases);
}

bool aliases_strip_size(struct buffer *name, const char *word)
{
    size_t length = strlen(word);
    if (length < 3 || strchr(word, ' ') || !strchr("bwlq", word[length - 1]))
        return false;
    char *stem = text_duplicate(word);
    stem[length - 1] = '\0';
    aliases_normalise(name, text_equal(stem, "movsl")                                ? "movsxd"
                            : text_equal(stem, "movsb") || text_equal(stem, "movsw") ? "movsx"
                            : text_equal(stem, "movzb") || text_equal(stem, "movzw") ? "movzx"
                                                                                     : stem);
    free(stem);
    return true;
}
