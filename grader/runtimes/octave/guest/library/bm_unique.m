function [y, first, places] = bm_unique(x, varargin)
  if nargin == 1 && nargout < 2 && isnumeric(x) && isvector(x) && numel(x) > 1
    y = sort(x);
    y(y(1:end - 1) == y(2:end)) = [];
  elseif nargout < 2
    y = unique(x, varargin{:});
  else
    % MATLAB gives columns of indices, of the first occurrences.
    is_stable = strcmp(varargin, 'stable');
    options = [varargin(~is_stable), {'first'}(~any(strcmp(varargin, 'last')))];
    [y, first, places] = unique(x, options{:});
    first = first(:);
    places = places(:);
    if any(is_stable)
      y = unique(x, varargin{:});
      [first, order] = sort(first);
      [~, ranks] = sort(order);
      places = ranks(places);
    end
  end
end
