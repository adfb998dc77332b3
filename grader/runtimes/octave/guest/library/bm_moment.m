classdef bm_moment
  % What datetime('now') gives. It can be shown, and arithmetic on it raises.
  methods
    function text = char(~, varargin), text = datestr(now()); end
    function text = datestr(~, varargin), text = datestr(now(), varargin{:}); end
    function text = string(moment, varargin), text = string(char(moment)); end
    function disp(moment), disp(char(moment)); end
  end
end
