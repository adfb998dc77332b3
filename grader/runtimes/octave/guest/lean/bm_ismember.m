function [found, place] = bm_ismember(a, set, varargin)
  if nargin == 2 && isscalar(a) && isnumeric(a) && isnumeric(set)
    found = any(set(:) == a);
    if nargout > 1
      place = [find(set == a, 1), 0](1);
    end
  elseif nargout < 2
    found = ismember(a, set, varargin{:});
  else
    % MATLAB gives the first match, and Octave the last.
    if nargin > 2
      [found, place] = ismember(a, flipud(set), varargin{:});
      count = rows(set);
    else
      [found, place] = ismember(a, set(end:-1:1), varargin{:});
      count = numel(set);
    end
    place(found) = count + 1 - place(found);
  end
end
