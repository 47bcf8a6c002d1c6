-- Makes wrk send prepared requests in random order. Arguments: the file of tokens, the file of requests,
-- the text that stands for a new key, and a seed that no other run has.
local tokens, callers, requests, sent = {}, {}, {}, 0
local new_key, seed

function init(args)
    for token in io.lines(args[1]) do
        tokens[#tokens + 1] = token
    end
    for caller, text in assert(io.open(args[2])):read("*a"):gmatch("(%d+) (%Z+)%z") do
        callers[#callers + 1] = tonumber(caller) + 1
        requests[#requests + 1] = text
    end
    new_key, seed = args[3], tonumber(args[4])
    math.randomseed(seed)
end

function request()
    local n = math.random(#requests)
    local text = requests[n]
    if text:find(new_key, 1, true) then
        sent = sent + 1
        text = text:gsub(new_key, string.format("%08x%012x%012x", math.random(0x7fffffff), seed, sent))
    end
    return text:format(tokens[callers[n]])
end

function done(summary, latency)
    local errors = summary.errors
    print(string.format("result %d %d %d %d %d %d", summary.duration, summary.requests, errors.status,
        errors.connect + errors.read + errors.write + errors.timeout, latency:percentile(50), latency:percentile(99)))
end
