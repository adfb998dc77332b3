function [s, info] = bm_reset(varargin)
  % A seed is accepted and ignored: the randomness is the grader's.
  persistent to_host = bm_state().to_host;
  persistent from_host = bm_state().from_host;
  fwrite(to_host, [1, 0], 'int32');
  fflush(to_host);
  s = fread(from_host, 4, 'double')(1) + 1;
  info = [];
end
