/* A stage in C++17: no action type may occur more often than the setting `most` allows.
 *
 *     c++ -std=c++17 repeat-limit.cpp $(pkg-config --cflags --libs hats-stage) -o repeat-limit.so
 */
#include <hats/stage.h>

#include <charconv>
#include <cstdint>
#include <exception>
#include <map>
#include <string>

namespace {

class RepeatLimit {
  public:
    explicit RepeatLimit(std::uint64_t most) : most_(most) {
    }

    hats_rc count(hats_stage *stage, const hats_record *node) {
        const hats_value *action = hats_field(stage, node, "action_type");
        if (action->type != HATS_TEXT) {
            return HATS_OK; /* the reader has rejected this node already */
        }
        const std::string name(action->as.text, action->size);
        if (name == "LOG_SPAN" || name == "TRAIL_SEGMENT" || name == "UNKNOWN") {
            return report(stage, node, HATS_UNDECIDED, "ACTION_HIDDEN",
                          "this node does not tell what was done");
        }
        if (++counts_[name] != most_ + 1) {
            return HATS_OK;
        }
        return report(stage, node, HATS_FAILURE, "ACTION_REPEATED",
                      name + " occurs more than " + std::to_string(most_) + " times");
    }

  private:
    static hats_rc report(hats_stage *stage, const hats_record *node, std::uint32_t severity,
                          const char *code, const std::string &message) {
        hats_finding finding{};
        finding.severity = severity;
        finding.code = code;
        finding.record = node;
        finding.field = "action_type";
        finding.message = message.c_str();
        return hats_report(stage, finding);
    }

    std::uint64_t most_;
    std::map<std::string, std::uint64_t> counts_;
};

/* The host is C, so no exception may reach it. */
template <typename Work> hats_rc guarded(hats_stage *stage, Work work) noexcept {
    try {
        return work();
    } catch (const std::exception &error) {
        return hats_give_up(stage, error.what());
    }
}

bool read_count(const hats_value *setting, std::uint32_t &count) {
    if (setting->type != HATS_TEXT) {
        return false;
    }
    const char *end = setting->as.text + setting->size;
    const std::from_chars_result read = std::from_chars(setting->as.text, end, count);
    return read.ec == std::errc() && read.ptr == end;
}

hats_rc open_stage(hats_stage *stage, void **instance) {
    const hats_value *setting = hats_setting(stage, "most");
    std::uint32_t most = 0;
    if (!read_count(setting, most)) {
        return hats_refuse_setting(stage, setting, "most must be a whole number");
    }
    return guarded(stage, [&]() -> hats_rc {
        *instance = new RepeatLimit(most);
        return HATS_OK;
    });
}

hats_rc check_batch(hats_stage *stage, void *instance, const hats_record *const *records,
                    std::size_t count) {
    return guarded(stage, [&]() -> hats_rc {
        for (std::size_t i = 0; i < count; i++) {
            if (hats_is_kind(records[i], "node")) {
                HATS_TRY(static_cast<RepeatLimit *>(instance)->count(stage, records[i]));
            }
        }
        return HATS_OK;
    });
}

void close_stage(void *instance) {
    delete static_cast<RepeatLimit *>(instance);
}

constexpr const char *fields[] = {"action_type", nullptr};
constexpr hats_parameter settings[] = {
    {"most", "N", "how often any one action type may occur", HATS_PARAMETER_REQUIRED},
    {},
};

constexpr hats_plugin describe() {
    hats_plugin plugin{};
    plugin.abi_major = HATS_ABI_MAJOR;
    plugin.abi_minor = HATS_ABI_MINOR;
    plugin.size = sizeof plugin;
    plugin.id = "repeat-limit";
    plugin.version = "1.0.0";
    plugin.description = "Rejects a record in which one action type occurs too often";
    plugin.flags = HATS_ROLE_EXTENSION | HATS_ORDERED;
    plugin.fields = fields;
    plugin.settings = settings;
    plugin.open = open_stage;
    plugin.batch = check_batch;
    plugin.close = close_stage;
    return plugin;
}

} // namespace

const hats_plugin hats_plugin_entry = describe();
