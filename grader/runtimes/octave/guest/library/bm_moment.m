classdef bm_moment
  % What datetime('now') gives. It can be shown, and one can be taken from another.
  properties
    days
    Format
  end

  methods
    function moment = bm_moment(days), moment.days = days; end
    function text = char(moment, varargin), text = datestr(moment.days); end
    function text = datestr(moment, varargin), text = datestr(moment.days, varargin{:}); end
    function text = string(moment, varargin), text = string(char(moment)); end
    function span = minus(a, b), span = bm_moment(a.days - b.days); end
    function count = seconds(span), count = span.days * 86400; end
    function disp(moment), disp(char(moment)); end
  end
end
