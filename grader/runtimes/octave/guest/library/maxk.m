function [y, places] = maxk(x, k, varargin)
  [~, places] = mink(-double(x), k, varargin{:});
  y = cast(-mink(-double(x), k, varargin{:}), class(x));
end
