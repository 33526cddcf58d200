real function halve(x)
  ! One op comes from here.
  real, intent(in) :: x
  halve = x / 2.0
end function
