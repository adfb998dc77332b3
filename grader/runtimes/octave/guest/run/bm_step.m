function [s, r, terminated, truncated, info] = bm_step(a)
  % Each function call costs microseconds, so looking up the action's frame is all the checking it gets.
  persistent to_host = bm_state().to_host;
  persistent from_host = bm_state().from_host;
  persistent frames = arrayfun(@frame, 1:bm_state().spaces(2), 'UniformOutput', false);
  try
    fputs(to_host, frames{a});  % unlike fwrite, this flushes
  catch
    if ~(nargin && isnumeric(a) && isreal(a) && isscalar(a) && a == fix(a))
      if nargin, found = bm_describe(a); else, found = 'nothing'; end
      error('MATLAB:badAction', 'env.step needs one whole number from 1 to %d, and was given %s.', numel(frames), found);
    end
    fputs(to_host, frame(a));  % the host says that it is out of range
  end
  reply = fread(from_host, 4, 'double');
  s = reply(1) + 1;
  r = reply(2);
  terminated = reply(3) > 0;
  truncated = reply(4) > 0;
  info = [];
end

function bytes = frame(a)
  bytes = char(typecast(int32([0, double(a) - 1]), 'uint8'));
end
