-- The log's identity and head, then entries joined with their text, all as of one instant.
-- ARGV holds pairs of first and last position, after the most entries to give for each pair.
local identity, log, texts = unpack(KEYS)
local last = redis.call('XREVRANGE', log, '+', '-', 'COUNT', 1)[1]
local reply = {redis.call('GET', identity) or '', last and string.match(last[1], '^%d+') or '0'}
for index = 2, #ARGV, 2 do
  for _, entry in ipairs(redis.call('XRANGE', log, ARGV[index], ARGV[index + 1], 'COUNT', ARGV[1])) do
    local position = string.match(entry[1], '^%d+')
    local fields = {}
    for field = 1, #entry[2], 2 do
      fields[entry[2][field]] = entry[2][field + 1]
    end
    reply[#reply + 1] = {position, fields.type or '', fields.version or '', fields.at or '', fields.agent or '',
      fields.critical or '', fields.data or '', redis.call('HGET', texts, position)}
  end
end
return reply
