function [row, column, varargout] = bm_ind2sub(shape, index)
  % MATLAB accepts an index that is off the grid, and Octave raises.
  count = nargout;
  if count == 2
    height = shape(1);
    row = rem(index - 1, height) + 1;
    column = (index - row) / height + 1;
  elseif count < 2
    row = index;
  else
    [row, column, varargout{1:count - 2}] = ind2sub(shape, index);
  end
end
