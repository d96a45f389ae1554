-- The positions that a consumer group has not acknowledged, on each stream in KEYS, whether delivered or not.
-- It only reads: delivery happens in the append script, so looking costs no write to disk.
local group = ARGV[1]
local positions = {}

local function collect(entries)
  for _, entry in ipairs(entries) do
    positions[#positions + 1] = string.match(entry[1], '^%d+')
  end
end

for _, stream in ipairs(KEYS) do
  if redis.call('EXISTS', stream) == 1 then
    local undelivered = '-'
    for _, flat in ipairs(redis.call('XINFO', 'GROUPS', stream)) do
      local info = {}
      for field = 1, #flat, 2 do
        info[flat[field]] = flat[field + 1]
      end
      if info.name == group then
        undelivered = '(' .. info['last-delivered-id']
        if info.pending > 0 then
          collect(redis.call('XPENDING', stream, group, '-', '+', info.pending))
        end
      end
    end
    collect(redis.call('XRANGE', stream, undelivered, '+'))
  end
end
return positions
