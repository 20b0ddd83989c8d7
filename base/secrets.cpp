#include "base/secrets.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace backlash::inline base {
namespace {

bool is_capital(char character) {
    return character >= 'A' && character <= 'Z';
}

bool is_small_letter(char character) {
    return character >= 'a' && character <= 'z';
}

/// In lower case, from apiKey, API_KEY and --api-key alike.
std::vector<std::string> parts_of_name(std::string_view name) {
    std::string parted;
    for (const char character : name) {
        if (is_capital(character) && !parted.empty() && is_small_letter(parted.back())) parted += '_';
        parted += character;
    }
    return words(lowered(parted), "-_.");
}

std::size_t end_of_word(std::string_view text, std::size_t at) {
    while (at < text.size() && is_in_word(text[at])) ++at;
    return at;
}

/// Those of Hugging Face, GitHub, GitLab, OpenAI and Anthropic, Slack, AWS, Google, npm, PyPI, Weights &
/// Biases, Databricks, Stripe, and JSON Web Tokens.
bool is_token(std::string_view word) {
    constexpr std::size_t shortest = 20;
    if (word.size() < shortest) return false;
    static const auto starts = words(
        "hf_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glcbt- glrt- gldt- sk- xoxb- xoxp- xoxa- xoxs- "
        "xapp- "
        "AKIA ASIA AIza npm_ pypi- wandb_v1_ dapi sk_live_ sk_test_ rk_live_ eyJ");
    const auto start = std::ranges::find_if(starts, [&](const auto& one) { return word.starts_with(one); });
    if (start == starts.end()) return false;
    // Names such as hf_bert_base_uncased_128 and hf_BertForQuestionAnswering are made of words.
    constexpr std::size_t longest_word = 15;
    constexpr std::size_t longest_compound = 29;
    return std::ranges::any_of(words(word.substr(start->size()), "-_"), [](const std::string& part) {
        const bool has_digit = part.find_first_of("0123456789") != std::string::npos;
        const bool is_mixed =
            std::ranges::any_of(part, is_capital) && std::ranges::any_of(part, is_small_letter);
        if (!is_mixed) return part.size() > longest_word;
        const bool is_compound = is_capital(part.front()) && parts_of_name(part).size() * 3 < part.size();
        return part.size() > (is_compound && !has_digit ? longest_compound : longest_word);
    });
}

/// For what follows the ://. Any value of a query may be a signature, whatever it is called.
std::string without_credentials(std::string_view address) {
    std::string safe;
    // A password may hold a / that should have been escaped, but a port is a number.
    const std::string_view host = address.substr(0, address.find_first_of("/?"));
    const std::size_t colon = host.find(':');
    const bool may_go_on =
        colon != std::string_view::npos && !contains(host, "@") && !to_integer(host.substr(colon + 1));
    if (const std::size_t at = (may_go_on ? address : host).rfind('@'); at != std::string_view::npos) {
        safe = mask;
        address.remove_prefix(at);
    }
    const std::size_t query = std::min(address.find_first_of("?#"), address.size());
    std::vector<std::string> pairs = split(address.substr(query), '&');
    for (std::string& pair : pairs) {
        if (const std::size_t equals = pair.find('='); equals != std::string::npos) {
            pair.replace(equals + 1, std::string::npos, mask);
        }
    }
    return safe.append(address.substr(0, query)) + join(pairs, "&");
}

std::string without_tokens(std::string_view text) {
    std::string safe;
    for (std::size_t at = 0; at < text.size();) {
        std::size_t end = std::max(end_of_word(text, at), at + 1);
        const std::string_view word = text.substr(at, end - at);
        if (word == "-----BEGIN" && contains(text.substr(at, 40), "PRIVATE KEY")) {
            end = std::min(text.find("-----END", end), text.size());
            safe += mask;
        } else if (is_token(word)) {
            while (word.starts_with("eyJ") && text.substr(end).starts_with('.')) {
                end = end_of_word(text, end + 1);
            }
            safe += mask;
        } else {
            safe += word;
        }
        at = end;
    }
    return safe;
}

/// Where the value starts that belongs to the name which ends at `end`, if any does.
std::optional<std::size_t> value_after(std::string_view text, std::string_view name, std::size_t end) {
    const auto past = [&](std::string_view some, std::size_t at) {
        return std::min(text.find_first_not_of(some, at), text.size());
    };
    const std::size_t sign = past(" ", past("\"'", end));
    if (sign == text.size()) return std::nullopt;
    if (text[sign] == '=' || text[sign] == ':') {
        return sign == end && text[sign] == '=' ? sign + 1 : past(" ", sign + 1);
    }
    // As a list of arguments is printed.
    if (name.starts_with("--") && text[sign] == ',' && sign > end) return past(" ", sign + 1);
    const bool takes_next = name.starts_with("--") || name == "Bearer";
    return takes_next && text[end] == ' ' && text[sign] != '-' ? std::optional(sign) : std::nullopt;
}

}  // namespace

bool is_in_word(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '-' || character == '_';
}

bool is_secret(std::string_view name, std::string_view value) {
    const std::vector<std::string> parts = parts_of_name(name);
    if (parts.empty() || value.empty() || value.starts_with(mask) || value.starts_with('$')) return false;
    const std::string& last = parts.back();
    static const auto places = words("file path dir name stdin");
    static const auto switches = words("true false none null");
    if (is_one_of(last, places) || is_one_of(lowered(value), switches)) return false;
    static const auto certain = words(
        "password passwd passphrase secret secrets apikey credential credentials authorization bearer "
        "cookie");
    for (const std::string& part : parts) {
        if (std::ranges::any_of(certain, [&](const auto& word) { return part.ends_with(word); })) return true;
    }

    // The rest are words of training too, where they count or time something.
    constexpr std::size_t longest_count = 9;
    if (to_number(value) && (value.size() <= longest_count || contains(value, "."))) return false;
    if (std::ranges::count(parts, "per") > 0) return false;
    const std::string before = parts.size() > 1 ? parts[parts.size() - 2] : "";
    static const auto of_text = words("eos bos pad unk mask sep cls next first last start end stop special");
    if (last.ends_with("token")) return !is_one_of(before, of_text);
    const bool is_variable = std::ranges::none_of(name, is_small_letter);
    static const auto of_data = words("sort cache group input output label text metric primary");
    if (last == "key") {
        return before.empty() ? is_variable || name.starts_with("--") : !is_one_of(before, of_data);
    }
    if (is_variable && parts.size() > 1 &&
        (parts.front() == "token" || before == "token" || before == "key")) {
        return true;
    }
    static const auto short_forms = words("pass pw pwd pat auth dsn webhook");
    return is_one_of(last, short_forms) && !value.starts_with('/') &&
           (last != "pass" || (is_variable && !before.empty()) || before == "db");
}

bool bears_on_speed(std::string_view name) {
    static const auto starts = words(
        "OMP_ GOMP_ KMP_ ONEDNN_ DNNL_ MKL_ MKLDNN_ OPENBLAS_ BLIS_ TBB_ MALLOC_ TCMALLOC_ MIMALLOC_ CMAKE_ "
        "ATEN_ TORCHINDUCTOR_ TF_ENABLE_ TF_NUM_ BENCHMARK_");
    static const auto ends = words("FLAGS _THREADS _ISA _ARCH BUILD_TYPE");
    static const auto names = words(
        "LD_PRELOAD LD_LIBRARY_PATH LD_BIND_NOW GLIBC_TUNABLES CC CXX FC OPT PATH PYTHONPATH PYTHONMALLOC");
    return is_one_of(name, names) ||
           std::ranges::any_of(starts, [&](const auto& start) { return name.starts_with(start); }) ||
           std::ranges::any_of(ends, [&](const auto& end) { return name.ends_with(end); });
}

std::size_t value_length(std::string_view text, std::string_view ends) {
    if (!text.starts_with('"') && !text.starts_with('\'')) {
        return std::min(text.find_first_of(ends), text.size());
    }
    const std::size_t close = text.find_first_of(std::string{text.front(), '\n'}, 1);
    return close == std::string_view::npos ? text.size() : close + (text[close] == '\n' ? 0 : 1);
}

std::string without_shaped_secrets(std::string_view text) {
    constexpr std::string_view after_scheme = "://";
    std::string safe;
    for (std::size_t at = text.find(after_scheme); at != std::string_view::npos;
         at = text.find(after_scheme)) {
        const std::size_t start = at + after_scheme.size();
        // A list of addresses is parted at the next one's scheme.
        std::string_view address = text.substr(start, text.find(after_scheme, start) - start);
        address = address.substr(0, address.find_first_of(" \t\r\n\"'<>"));
        safe.append(text.substr(0, start)) += without_credentials(address);
        text.remove_prefix(start + address.size());
    }
    return without_tokens(safe.append(text));
}

std::string without_named_secrets(std::string_view text) {
    // Looking further, for every name in a long line, would take quadratic time.
    constexpr std::size_t telling_length = 64;
    std::string safe;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::max(end_of_word(text, at), at + 1);
        const std::string_view name = text.substr(at, end - at);
        const bool is_name = is_in_word(text[at]) && (at == 0 || text[at - 1] != '/');  // not ms/token
        safe += name;
        at = end;
        const std::optional<std::size_t> start = is_name ? value_after(text, name, end) : std::nullopt;
        if (!start) continue;
        // A header's value has spaces in it.
        const std::string header = lowered(name);
        const std::string_view ends =
            header.ends_with("authorization") || header.ends_with("cookie") ? "\r\n\"'" : " \t\r\n\"'";
        const std::string_view rest = text.substr(*start);
        const std::size_t quote = rest.starts_with('"') || rest.starts_with('\'') ? 1 : 0;
        const std::string_view first = rest.substr(quote, telling_length);
        if (!is_secret(name, first.substr(0, first.find_first_of(" \t\r\n\"',;)}", 1))) ||
            value_length(rest.substr(0, telling_length), ends) <= 2 * quote) {
            continue;
        }
        safe.append(text.substr(end, *start + quote - end)).append(mask).append(rest.substr(0, quote));
        at = *start + value_length(rest, ends);
    }
    return safe;
}

}  // namespace backlash::inline base
